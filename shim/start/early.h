/* Early start: cuInit runs on a thread before main. */
#ifndef GPUFAST_EARLY_H
#define GPUFAST_EARLY_H

#include "shim/start/program.h"

/* Whether this process should start early. If it was asked for in vain, the reason is recorded. */
bool early_is_wanted(const struct object *program);

/* Starts the task, whose `body` calls early_start_driver. */
void early_begin(void (*body)(int unused));
bool early_start_driver(void);

bool early_was_begun(void);
bool early_is_pending(void);
bool early_is_cancelled(void);
void early_wait(void);

/* For each call that needs a started driver, until the program's own cuInit. Gives false if the
 * call must fail: the driver is not as the program would have started it. */
bool early_admits(bool is_start);

/* With a deadline as for task_wait. */
void early_wait_until(int64_t deadline);
void early_after_fork_in_child(void);

/* For exit: gives up what has not begun, and waits for the rest. */
void early_finish(int64_t deadline);

#endif
