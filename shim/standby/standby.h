/* A standby: a copy of a program that waits, with a live context, before any of its code has run.
 * It has no arguments of its own to run with, so it ends whenever it cannot go on. */
#ifndef GPUFAST_SHIM_STANDBY_STANDBY_H
#define GPUFAST_SHIM_STANDBY_STANDBY_H

#include "common/base.h"

bool standby_is_this_process(void);

/* Before the driver starts. */
void standby_prepare(void);

/* Once the contexts exist. Returns as the process of a launch, with the time when that asked. */
int64_t standby_await_job(void);

#endif
