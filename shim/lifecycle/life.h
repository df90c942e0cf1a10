/* What the files behind process.h share: load.c, driver_start.c, fork.c and ending.c. */
#pragma once

#include "common/base.h"
#include "shim/lifecycle/process.h"

#include <sys/types.h>

extern struct life {
    /* The process in which the shim has started the driver, or begun to. It also tells a child that
     * was made past the fork handlers. */
    _Atomic pid_t owner;
    _Atomic bool driver_is_up;
    _Atomic bool watches_exit;
    void (*_Atomic before_exit)(void);
} process;

/* driver_start.c. The second returns once the driver is up, and makes no context. */
void begin_early_start(void);
void start_driver_in_standby(void);

/* fork.c. The first is for every process, and the second for one that starts the driver. */
void watch_loader_at_forks(void);
bool watch_forks(void);

/* ending.c. exit_deadline returns 0, or in a signal handler the time until which to wait for tasks.
 */
int64_t exit_deadline(void);
void watch_exit(void);
void stop_tasks(void);
void account_for_imports(void);
