/* The contexts that the program makes and ends. */
#pragma once

#include "shim/core/hook.h"

extern const struct hook CONTEXT_HOOKS[];

enum { MAX_OWN_CONTEXTS = 64 };

/* The flags that GPUFAST_SYNC gives a context of this card, in the place of the program's. */
unsigned contexts_flags(int card, unsigned flags);

/* The cards whose primary context exists. */
card_set contexts_active_cards(void);

/* Whether the current context's work is done, and has not failed. */
bool contexts_current_is_idle(CUcontext context);

/* Copies the live contexts that cuCtxCreate made, and gives their number. */
size_t contexts_own(CUcontext out[MAX_OWN_CONTEXTS]);
