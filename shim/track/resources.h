/* What the program holds that matters at exit, as its driver calls show it. */
#ifndef GPUFAST_RESOURCES_H
#define GPUFAST_RESOURCES_H

#include "shim/core/hook.h"

extern const struct hook RESOURCE_HOOKS[];

struct resources {
    size_t
        pinned_bytes;  /* SIZE_MAX with a pool of host memory, whose size the shim cannot follow */
    bool host_visible; /* memory that the host can read and that a reset would free */
    bool shared;       /* memory or events that another process or API has too */
    bool non_blocking_streams; /* streams that the default stream does not wait for */
};

struct resources resources_now(void);

#endif
