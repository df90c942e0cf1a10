/* The run's descendants. They are noted from time to time, and before the run is sent a signal,
 * because they leave its tree when it exits. Each is known by its process ID and start time, since
 * an ID may be used again. */
#include "shim/standby/proxy/notes.h"

#include "common/system/records.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    unsigned searches;
    size_t count;
    struct member {
        int pid;
        uint64_t started;
        unsigned search; /* the last one that found it */
    } members[4096];
} family;

static bool is_alive(const struct member *member)
{
    struct process process;
    return process_read(member->pid, &process) && process.started == member->started &&
           process.state != 'Z';
}

static bool add_member(const char *number, const void *unused)
{
    (void)unused;
    struct process process;
    if (!process_read((int)strtol(number, NULL, 10), &process))
        return false;
    size_t place = 0;
    while (place < family.count && family.members[place].pid != process.pid)
        place++;
    if (place < COUNT_OF(family.members)) {
        family.members[place] = (struct member){process.pid, process.started, family.searches};
        family.count += place == family.count;
    }
    return false;
}

static void add_children_of_thread(int folder, const char *thread, void *tasks)
{
    (void)folder;
    char path[64];
    char number[16];
    snprintf(path, sizeof path, "%s/%s/children", (const char *)tasks, thread);
    record_find(path, ' ', number, sizeof number, add_member, NULL);
}

static void add_children(int pid)
{
    char tasks[32];
    snprintf(tasks, sizeof tasks, "/proc/%d/task", pid);
    folder_each(tasks, add_children_of_thread, tasks);
}

void family_note(int run, bool prunes)
{
    family.searches++;
    if (run)
        add_children(run);
    for (size_t i = 0; i < family.count; i++) /* a parent comes before its children */
        if ((!prunes || family.members[i].search == family.searches) &&
            is_alive(&family.members[i]))
            add_children(family.members[i].pid);
    prunes = prunes && family.count && process_is_alive(run);
    size_t kept = 0;
    for (size_t i = 0; i < family.count; i++)
        if (prunes ? family.members[i].search == family.searches : is_alive(&family.members[i]))
            family.members[kept++] = family.members[i];
    family.count = kept;
}

size_t family_signal(int number)
{
    size_t alive = 0;
    for (size_t i = 0; i < family.count; i++)
        alive += is_alive(&family.members[i]) && kill(family.members[i].pid, number) == 0;
    return alive;
}
