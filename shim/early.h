/* GPUFAST_EARLY: the driver and the contexts start on threads before main. */
#ifndef GPUFAST_EARLY_H
#define GPUFAST_EARLY_H

#include "program.h"

void early_start(const struct program *program);

/* Whether the early start was begun in this process, and whether the driver's part is under way. */
bool early_was_begun(void);
bool early_is_pending(void);

/* Waits for the driver's part. */
void early_wait(void);

/* For each call that needs a started driver, until the program's own start. Gives false if the call
 * must fail: the driver is not as the program would have started it. */
bool early_admits(bool is_start);

/* See process.c. */
void early_before_fork(void);
void early_after_fork_in_child(void);

#endif
