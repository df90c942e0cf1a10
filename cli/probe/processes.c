#include "cli/probe/processes.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The file reads "pid (name) state parent ...", and the name may hold anything. */
static bool read_process(const char *path, struct process *process)
{
    char line[512] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    (void)!fread(line, 1, sizeof line - 1, file);
    fclose(file);
    const char *open = strchr(line, '(');
    const char *close = strrchr(line, ')');
    if (!open || !close || strlen(close) < 5)
        return false;
    process->pid = (int)strtol(line, NULL, 10);
    process->state = close[2];
    process->parent = (int)strtol(close + 4, NULL, 10);
    snprintf(process->name, sizeof process->name, "%.*s", (int)(close - open - 1), open + 1);
    return true;
}

bool process_is_alive(int pid)
{
    char path[32];
    struct process process;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    return read_process(path, &process) && process.state != 'Z';
}

void for_each_process(void (*visit)(const struct process *process, void *data), void *data)
{
    glob_t paths = {0};
    struct process process;
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        if (read_process(paths.gl_pathv[i], &process))
            visit(&process, data);
    globfree(&paths);
}

static void add_if_driver_user(const struct process *process, void *users)
{
    char pattern[32];
    glob_t paths = {0};
    bool found = false;
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", process->pid);
    glob(pattern, GLOB_NOSORT, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
        char target[64] = "";
        found = readlink(paths.gl_pathv[i], target, sizeof target - 1) > 0 &&
                strstr(target, "/dev/nvidia-uvm");
    }
    globfree(&paths);
    if (found)
        list_add(users, text_of("%s (%d)", process->name, process->pid));
}

struct list driver_users(void)
{
    struct list users = {0};
    for_each_process(add_if_driver_user, &users);
    return users;
}
