/* The program's contexts: hooks on their making and ending, and what can be done to all of them. */
#ifndef GPUFAST_CONTEXTS_H
#define GPUFAST_CONTEXTS_H

#include "base.h"

#include <cuda.h>

enum { MAX_OWN_CONTEXTS = 64 };

/* The cards whose primary context exists. */
card_set contexts_active_cards(void);

/* Copies the live contexts that cuCtxCreate made, and gives their number. */
size_t contexts_own(CUcontext out[MAX_OWN_CONTEXTS]);

/* Resets these cards' primary contexts, a thread each. Gives the first error. */
CUresult contexts_reset(card_set cards);

#endif
