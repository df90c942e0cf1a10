/* Moves a copy through a ring of pinned memory. The calling thread makes every driver call, in the
 * program's own stream, and the crew does the memcpy. Only the thread that has the turn (turns.h)
 * may call these. */
#pragma once

#include "common/causes.h"

#include <cuda.h>

struct transfer {
    CUdeviceptr card;
    char *host;
    size_t size;
    bool to_card;
    CUstream stream;
};

/* Makes the ring usable in the current context. */
enum cause ring_prepare(void);

/* Returns once all of the data has arrived. After a failure only a part may have, but no wrong byte
 * has been written. */
enum cause ring_transfer(struct transfer transfer, int helpers);

void ring_reset_in_child(void);
