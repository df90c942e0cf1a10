/* What the program holds that matters at exit, as its driver calls show it. */
#ifndef GPUFAST_HOLDINGS_H
#define GPUFAST_HOLDINGS_H

#include "base.h"

struct holdings {
    size_t pinned_bytes;
    bool host_visible;  /* memory that the host can read and that a reset would free */
    bool shared;        /* memory or events that another process has too */
    bool loose_streams; /* streams that the default stream does not wait for */
};

struct holdings holdings_now(void);

#endif
