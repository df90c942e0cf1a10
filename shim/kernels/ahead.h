/* Loads images before the program asks for them, and keeps their handles until it does.
 *
 * Threads call cuLibraryLoadData, which needs no context and is most of the cost. Bringing a kernel
 * into a context may wait for the kernels that are running, so only a parked standby does that. */
#pragma once

#include "common/causes.h"
#include "shim/kernels/list.h"

/* From now on these are the images to load. Those that are loaded already stay. `list` may be NULL.
 * One thread at a time. */
void ahead_follow(const struct image_list *list);

/* Starts threads for those whose files are loaded by now: one for each idle processor, but at least
 * so many. */
void ahead_continue(int least_threads);

bool ahead_is_pending(void);

/* Returns once no thread is loading, with a deadline as for task_wait. */
void ahead_pause(int64_t deadline);

/* Between these two, no thread reads a library's memory. They may be nested. */
void ahead_hold(void);
void ahead_release(void);

/* Whether a call of ahead_bring_next may have anything to do. */
bool ahead_has_kernels_left(void);

/* In a parked standby, with its context current: brings one more kernel into that. */
enum ahead_step { STEP_DONE, STEP_AWAITS_THREADS, STEP_NOTHING_LEFT };
enum ahead_step ahead_bring_next(void);

/* For the program's own call: returns the CUlibrary or CUmodule, once; or NULL. */
void *ahead_take(const struct image *image, const void *address);

/* Unloads what the program has not taken, and loads no more. */
void ahead_give_up(void);

void ahead_reset_in_child(void);
