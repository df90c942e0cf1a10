/* Fewer hardware queues make a context faster to create. */
#ifndef GPUFAST_SHIM_LEARN_QUEUES_H
#define GPUFAST_SHIM_LEARN_QUEUES_H

/* Before cuInit, which reads the two variables. Only the driver's own getenv is given the profile's
 * limits, so the program and its children never see them. */
void queues_limit(void);

/* Before that: has `watcher` see each name that the driver passes to getenv. */
void queues_watch_getenv(void (*watcher)(const char *name));

/* Warns, once, if the run has outgrown them. */
void queues_check(void);

/* The limits that the driver has taken, or 0. */
int queues_in_force(void);
int copy_queues_in_force(void);

#endif
