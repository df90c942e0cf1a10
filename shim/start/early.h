/* Early start: cuInit runs on a thread before main. */
#pragma once

#include "shim/core/loaded/symbols.h"

#include <cuda.h>

/* Whether this process should start early. If it was asked for in vain, the reason is recorded. */
bool early_is_wanted(const struct object *program);

/* Starts the task, whose `body` calls early_start_driver. */
void early_begin(void (*body)(int unused));
bool early_start_driver(void);

bool early_was_begun(void);
bool early_is_pending(void);
bool early_is_cancelled(void);
void early_wait(void);

/* With a deadline as for task_wait. */
void early_wait_until(int64_t deadline);

/* For the program's own cuInit. Gives the error that it must get, if the driver is not as the
 * program would have started it. */
CUresult early_admit_init(void);

/* Says on stderr, once, that the program has done what an early start cannot follow. */
void early_warn(const char *what);

/* For every other call that needs a started driver. Gives false if it must fail as not initialized.
 * Before the program's cuInit, only the calls that programs use to ask about that do. */
bool early_admits_call(bool asks_state);

/* Gives true if the child is to start a driver of its own, since its parent never meant to. */
bool early_reset_in_child(void);

/* In such a child, loads that driver. Gives its path, and NULL in any other process. */
const char *early_renew_driver(void);

/* For exit: gives up what has not begun, and waits for the rest. */
void early_finish(int64_t deadline);

/* Changes the environment beside a thread that may be reading it. Sets `name`, which may go on with
 * "=", to `value` or to the whole `entry`; with neither it removes it. Gives false if the C library
 * is to make the change, which is then safe. */
bool environment_change_aside(const char *name, const char *value, char *entry);

/* From now on, what the driver gives to atexit is held back. */
void exit_order_hold(const struct object *driver_file);

/* Registers it, as if the driver were starting now. */
void exit_order_release(void);
void exit_order_reset_in_child(void);
