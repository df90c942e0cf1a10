/* The end of the process: gathers the facts, and acts on the policy's choice. */
#pragma once

#include "common/policy/exit_policy.h"
#include <cuda.h>

/* Needs a driver that is still alive, and no context under way. `runs_last` says that the driver's
 * own exit handler is next, so that no handler or destructor can still use a card. */
enum exit_action exit_end_contexts(bool runs_last);

/* cuDevicePrimaryCtxReset on several cards at once. Gives the first error. */
CUresult reset_cards(card_set cards);
