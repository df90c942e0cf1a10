/* The shim's own threads. They inherit a full signal mask, so they never take a signal that is
 * meant for the program. */
#ifndef GPUFAST_SHIM_CORE_THREAD_H
#define GPUFAST_SHIM_CORE_THREAD_H

#include "common/base.h"

#include <pthread.h>

bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

/* Runs `body` on the calling thread and on others, `count` in all as far as the process's share of
 * the processors allows, and returns when all have ended. A second caller meanwhile works alone.
 * `body` must call neither the driver nor the loader, whose lock the caller may hold; a task
 * (task.h) may. */
void threads_run(size_t count, void *(*body)(void *), void *argument);

#endif
