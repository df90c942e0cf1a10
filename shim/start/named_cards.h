/* The contexts that GPUFAST_CARDS, the profile or an early start makes before the program asks. */
#pragma once

#include "shim/core/hook.h"

extern const struct hook NAMED_CARD_HOOKS[];

/* The driver must be up. */
card_set named_cards_wanted(bool early);
void named_cards_start(card_set cards);
