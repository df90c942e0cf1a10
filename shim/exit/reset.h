/* cuDevicePrimaryCtxReset on several cards at once. */
#ifndef GPUFAST_RESET_H
#define GPUFAST_RESET_H

#include "common/base.h"

#include <cuda.h>

/* Gives the first error. */
CUresult reset_cards(card_set cards);

#endif
