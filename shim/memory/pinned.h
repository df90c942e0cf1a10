/* GPUFAST_PINNED: a large cuMemHostAlloc becomes huge pages and a cuMemHostRegister. The other
 * hooks make that memory answer as the driver's own would. */
#pragma once

#include "shim/core/hook.h"

/* Below this the gain is a millisecond or two, and rounding up to huge pages wastes too much. */
#define SMALLEST_SERVED ((size_t)8 << 20)

extern const struct hook PINNED_HOOKS[];

/* Whether such an allocation has begun. From then on the program must not get the driver's own
 * cuMemFreeHost, which would refuse it. */
bool pinned_is_used(void);
