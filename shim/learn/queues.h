/* Fewer hardware queues make a context faster to create. */
#pragma once

/* Before cuInit, which reads the two variables. Only the driver's own getenv is given the profile's
 * limits, so the program and its children never see them. */
void queues_limit(void);

/* Before that: has `watcher` see each name that the driver passes to getenv. */
void queues_watch_getenv(void (*watcher)(const char *name));

/* Warns, once, if the run has outgrown them. */
void queues_check(void);
