/* A wait made of polls and naps, at the pace that this thread has learnt. */
#ifndef GPUFAST_POLLING_H
#define GPUFAST_POLLING_H

#include "shim/wait/pacer.h"

/* `lasting` is true once the wait has begun to sleep. */
typedef bool poll_function(void *subject, bool lasting);

void polling_wait(poll_function *is_over, void *subject);

struct pacer *polling_pacer(void);

/* Never a cancellation point, and keeps errno. A signal cuts it short. */
void polling_nap(int64_t duration_ns);

#endif
