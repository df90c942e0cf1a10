#include "common/system/processes.h"

#include "common/system/records.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATH_SIZE = 48 };

static const char *path_of(int pid, const char *name, char path[PATH_SIZE])
{
    snprintf(path, PATH_SIZE, "/proc/%d/%s", pid, name);
    return path;
}

const char *process_file(int pid, const char *name, char *text, size_t size)
{
    return file_start(path_of(pid, name, (char[PATH_SIZE]){0}), text, size);
}

/* The file reads "pid (name) state parent ...", and the name may hold anything. */
bool process_read(int pid, struct process *process)
{
    enum {
        PARENT = 4,
        TERMINAL = 7,
        STARTED = 22,
        BLOCKED = 32
    }; /* fields, as proc(5) counts them */
    char line[640];
    const char *open = strchr(process_file(pid, "stat", line, sizeof line), '(');
    char *rest = strrchr(line, ')');
    if (!open || !rest || strlen(rest) < 5)
        return false;
    *process = (struct process){.pid = pid, .state = rest[2]};
    snprintf(process->name, sizeof process->name, "%.*s", (int)(rest - open - 1), open + 1);
    process->parent = (int)strtol(rest + 3, &rest, 10);
    for (int field = PARENT + 1; field <= BLOCKED; field++) {
        process->blocked = strtoull(rest, &rest, 10);
        process->terminal = field == TERMINAL ? (int)process->blocked : process->terminal;
        process->started = field == STARTED ? process->blocked : process->started;
    }
    process->ignored = strtoull(rest, &rest, 10);
    process->caught = strtoull(rest, &rest, 10);
    return true;
}

bool process_is_alive(int pid)
{
    struct process process;
    return process_read(pid, &process) && process.state != 'Z';
}

bool process_is_stopped(int pid)
{
    struct process process;
    return process_read(pid, &process) && process.state == 'T';
}

bool process_descends_from(int pid, int ancestor)
{
    struct process process = {.parent = pid};
    while (process.parent > 0 && process_read(process.parent, &process))
        if (process.parent == ancestor)
            return true;
    return false;
}

struct strings process_strings(int pid, const char *name)
{
    enum { STEP = 1 << 16 };
    struct strings strings = {0};
    int file = open(path_of(pid, name, (char[PATH_SIZE]){0}), O_RDONLY | O_CLOEXEC);
    ssize_t count = -1;
    for (char *larger = NULL; (larger = realloc(strings.start, strings.size + STEP));
         strings.size += (size_t)count) {
        strings.start = larger;
        if ((count = read(file, larger + strings.size, STEP)) <= 0)
            break;
    }
    close(file);
    for (size_t i = 0; i < strings.size; i++)
        strings.count += !strings.start[i];
    strings.each = count == 0 ? calloc(strings.count + 1, sizeof(char *)) : NULL;
    char *next = strings.start;
    for (size_t i = 0; strings.each && i < strings.count; i++, next += strlen(next) + 1)
        strings.each[i] = next;
    return strings;
}

int processes_find(bool (*matches)(const struct process *process, void *data), void *data)
{
    int found = 0;
    DIR *listing = opendir("/proc");
    for (const struct dirent *entry = NULL; listing && !found && (entry = readdir(listing));) {
        struct process process;
        int pid = (int)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && process_read(pid, &process) && matches(&process, data))
            found = pid;
    }
    if (listing)
        closedir(listing);
    return found;
}

bool process_runs_file(int pid, const char *path)
{
    return files_are_same(path_of(pid, "exe", (char[PATH_SIZE]){0}), path);
}

bool process_has_open(int pid, const char *part)
{
    bool found = false;
    DIR *listing = opendir(path_of(pid, "fd", (char[PATH_SIZE]){0}));
    for (const struct dirent *entry = NULL; listing && !found && (entry = readdir(listing));) {
        char target[64] = "";
        found = readlinkat(dirfd(listing), entry->d_name, target, sizeof target - 1) > 0 &&
                strstr(target, part);
    }
    if (listing)
        closedir(listing);
    return found;
}

static bool holds(const char *line, const void *part)
{
    return strstr(line, part);
}

bool process_has_mapped(int pid, const char *part)
{
    char line[1024];
    return record_find(path_of(pid, "maps", (char[PATH_SIZE]){0}), '\n', line, sizeof line, holds,
                       part);
}

const char *process_variable(int pid, const char *name, char *value, size_t size)
{
    return record_find(path_of(pid, "environ", (char[PATH_SIZE]){0}), '\0', value, size, assigns,
                       name)
               ? value + strlen(name) + 1
               : NULL;
}
