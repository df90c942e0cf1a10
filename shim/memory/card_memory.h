/* A program must not run out of card memory because of gpufast's own processes: a helper that is
 * still releasing what the last program held, or a batch's standbys. */
#pragma once

#include "shim/core/hook.h"

/* On CUDA_ERROR_OUT_OF_MEMORY, each waits for those and tries again. */
extern const struct hook CARD_MEMORY_HOOKS[];

/* The same for launches, which take memory for a kernel's code and stack. */
extern const struct hook LAUNCH_MEMORY_HOOKS[];
