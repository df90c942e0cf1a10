/* A job that runs once in the background: the driver's start, a context, a reset.
 *
 *   NEW -> QUEUED -> RUNNING -> DONE      "pending" is QUEUED or RUNNING
 *
 * The driver needs the loader's lock in cuInit and in a thread's first call, and whoever waits for
 * the job may hold that lock, in a library's constructor. So the thread takes the lock once before
 * it claims the job, and a waiter runs a job that is still QUEUED itself. */
#pragma once

#include "common/base.h"

#include <pthread.h>

enum task_state { TASK_NEW, TASK_QUEUED, TASK_RUNNING, TASK_DONE };

/* A new one is all zeros. */
struct task {
    _Atomic int state; /* a task_state, and a futex */
    void (*run)(int argument);
    int argument;
    _Atomic bool background; /* its own thread claimed it */
    _Atomic bool joinable;
    pthread_t thread;
};

/* Gives false if the task is not new, or there is no thread; in that case it is QUEUED. */
bool task_start(struct task *task, void (*run)(int argument), int argument);

/* Makes a task that is done new again. */
void task_renew(struct task *task);

/* Never true inside a task, which would wait for itself when the driver calls dlopen. */
bool task_is_pending(const struct task *task);

bool task_is_this_thread(void);

/* Waits until the task is not pending, and joins its thread. With a `deadline` on now_ns's clock it
 * only waits, and so is safe in a signal handler. Keeps errno, and is no cancellation point. */
void task_wait(struct task *task, int64_t deadline);

/* A task that has not begun never will. Gives false if it has. */
bool task_cancel(struct task *task);

/* The shim's own threads. They inherit a full signal mask, so they never take a signal that is
 * meant for the program. */

bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument);

/* Runs `body` on the calling thread and on others, `count` in all as far as the process's share of
 * the processors allows, and returns when all have ended. A second caller meanwhile works alone.
 * `body` must call neither the driver nor the loader, whose lock the caller may hold; a task
 * (task.h) may. */
void threads_run(size_t count, void *(*body)(void *), void *argument);
