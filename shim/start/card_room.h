/* Whether a context is sure to fit on a card. A program may look for a free card by calling
 * cudaSetDevice for each, so that call may return early only if it cannot fail for lack of memory.
 * The driver tells free memory only to a context, but NVML needs none. */
#pragma once

#include "common/causes.h"

#include <cuda.h>

/* Calls `init`, which is cuInit, and starts NVML meanwhile, since that takes about 13 ms. */
CUresult card_room_prepare_beside(CUresult (*init)(unsigned), unsigned flags);

/* Returns CAUSE_NONE if the context fits. */
enum cause card_room_why_not(int card);
