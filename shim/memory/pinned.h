/* GPUFAST_PINNED: a large cuMemHostAlloc becomes huge pages and a cuMemHostRegister. The other
 * hooks make that memory answer as the driver's own would. */
#ifndef GPUFAST_SHIM_MEMORY_PINNED_H
#define GPUFAST_SHIM_MEMORY_PINNED_H

#include "shim/core/hook.h"

extern const struct hook PINNED_HOOKS[];

/* Whether such an allocation has begun. From then on the program must not get the driver's own
 * cuMemFreeHost, which would refuse it. */
bool pinned_is_used(void);

/* The time that such allocations have taken, and the sum of their sizes. */
int64_t pinned_time_ns(void);
size_t pinned_total_bytes(void);

#endif
