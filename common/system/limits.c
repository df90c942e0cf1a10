#include "common/system/limits.h"

#include "common/system/records.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATH_SIZE = 512 };

/* The number after `label` on a line of the file. With "max" or no such line it is `otherwise`. */
static uint64_t number_in(const char *folder, const char *name, const char *label, int position,
                          uint64_t otherwise)
{
    char path[PATH_SIZE + 32];
    char line[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!record_find(path, '\n', line, sizeof line, record_starts_with, label))
        return otherwise;
    const char *text = position ? strchr(line, ' ') : line + strlen(label);
    char *end = NULL;
    long long number = text ? strtoll(text, &end, 10) : -1;
    return end != text && number >= 0 ? (uint64_t)number : otherwise;
}

static uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t processors_in(const char *folder, bool unified)
{
    uint64_t quota = number_in(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", "", 0, UINT64_MAX);
    uint64_t period =
        quota == UINT64_MAX
            ? 0
            : number_in(folder, unified ? "cpu.max" : "cpu.cfs_period_us", "", unified, 0);
    return period ? quota / period : UINT64_MAX;
}

static uint64_t memory_left_in(const char *folder, bool unified)
{
    uint64_t limit = least(
        number_in(folder, unified ? "memory.max" : "memory.limit_in_bytes", "", 0, UINT64_MAX),
        number_in(folder, "memory.high", "", 0, UINT64_MAX));
    if (limit >= (uint64_t)1 << 62)
        return UINT64_MAX;
    uint64_t used =
        number_in(folder, unified ? "memory.current" : "memory.usage_in_bytes", "", 0, limit);
    used -= least(used, number_in(folder, "memory.stat",
                                  unified ? "inactive_file " : "total_inactive_file ", 0, 0));
    return limit - least(limit, used);
}

/* A line reads "ID:CONTROLLERS:PATH". The unified hierarchy has no controllers there. */
static bool has_controller(const char *line, const void *controller)
{
    size_t length = strlen(controller);
    for (const char *at = strchr(line, ':'); at; at = *at == ',' ? at : NULL) {
        size_t word = strcspn(++at, ",:");
        if (word == length && strncmp(at, controller, length) == 0)
            return true;
        at += word;
    }
    return false;
}

static uint64_t least_up_to_root(const char *membership, const char *root, const char *controller,
                                 uint64_t (*measure)(const char *, bool))
{
    char line[PATH_SIZE];
    char folder[PATH_SIZE];
    bool unified = !record_find(membership, '\n', line, sizeof line, has_controller, controller);
    const char *path =
        !unified || record_find(membership, '\n', line, sizeof line, has_controller, "")
            ? strchr(line, '/')
            : NULL;
    if (!path || snprintf(folder, sizeof folder, "%s/%s%s", root, unified ? "." : controller,
                          path) >= PATH_SIZE)
        return UINT64_MAX;
    uint64_t smallest = UINT64_MAX;
    for (; strlen(folder) > strlen(root); *strrchr(folder, '/') = '\0')
        smallest = least(smallest, measure(folder, unified));
    return smallest;
}

uint64_t cgroup_processors(const char *membership, const char *root)
{
    return least_up_to_root(membership, root, "cpu", processors_in);
}

uint64_t cgroup_memory_left(const char *membership, const char *root)
{
    return least_up_to_root(membership, root, "memory", memory_left_in);
}

int limits_processors(void)
{
    cpu_set_t allowed[8];
    uint64_t count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                         ? (uint64_t)CPU_COUNT_S(sizeof allowed, allowed)
                         : 1;
    count = least(count, cgroup_processors("/proc/self/cgroup", "/sys/fs/cgroup"));
    return count ? (int)count : 1;
}

int limits_running_tasks(void)
{
    char line[96]; /* three averages, and then "RUNNING/ALL" */
    const char *slash = strchr(file_start("/proc/loadavg", line, sizeof line), '/');
    const char *field = slash ? memrchr(line, ' ', (size_t)(slash - line)) : NULL;
    return field ? (int)strtol(field, NULL, 10) : 1;
}

int limits_idle_processors(void)
{
    long idle = sysconf(_SC_NPROCESSORS_ONLN) - limits_running_tasks();
    int others = limits_processors() - 1;
    return (int)MAX(MIN(idle, others), 0);
}

uint64_t limits_memory_left(void)
{
    return least(number_in("/proc", "meminfo", "MemAvailable:", 0, 0) << 10,
                 cgroup_memory_left("/proc/self/cgroup", "/sys/fs/cgroup"));
}
