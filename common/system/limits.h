/* What the process may use of the node, within its affinity and its cgroups. */
#pragma once

#include "common/base.h"

/* At least 1. */
int limits_processors(void);

/* The threads of the whole node that want a processor now, the caller among them. */
int limits_running_tasks(void);

/* How many of the process's processors may be idle, by that count. */
int limits_idle_processors(void);

/* What can be allocated without swapping or an out-of-memory kill. */
uint64_t limits_memory_left(void);

/* The same two for the cgroups that `membership`, a file like /proc/self/cgroup, names under
 * `root`. UINT64_MAX where there is no limit. */
uint64_t cgroup_processors(const char *membership, const char *root);
uint64_t cgroup_memory_left(const char *membership, const char *root);
