#include "shim/standby/takeover.h"

#include "common/system/processes.h"
#include "shim/standby/identity.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool takeover_reserve_descriptors(void)
{
    for (int number = STDERR_FILENO + 1; number < LOW_DESCRIPTORS; number++)
        if (dup2(STDERR_FILENO, number) < 0)
            return false;
    return true;
}

static bool take_descriptors(const struct message *job, const int *descriptors)
{
    for (int number = 0; number < LOW_DESCRIPTORS; number++)
        syscall(SYS_close, number);
    for (int i = 0; i < job->count; i++)
        if (dup2(descriptors[i], job->numbers[i]) < 0 || close(descriptors[i]) != 0)
            return false;
    return true;
}

static bool take_limits(int launcher)
{
    struct rlimit limit;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        if (prlimit(launcher, resource, NULL, &limit) != 0 || setrlimit(resource, &limit) != 0)
            return false;
    return true;
}

/* These two belong to threads, and the driver has started some. */
static bool take_priority_and_affinity(int launcher)
{
    cpu_set_t processors[8];
    errno = 0;
    int priority = getpriority(PRIO_PROCESS, (id_t)launcher);
    DIR *threads = errno || sched_getaffinity(launcher, sizeof processors, processors)
                       ? NULL
                       : opendir("/proc/self/task");
    bool taken = threads != NULL;
    for (const struct dirent *entry = NULL; taken && (entry = readdir(threads));) {
        int thread = (int)strtol(entry->d_name, NULL, 10);
        taken = (setpriority(PRIO_PROCESS, (id_t)thread, priority) == 0 &&
                 sched_setaffinity(thread, sizeof processors, processors) == 0) ||
                errno == ESRCH;
    }
    if (threads)
        closedir(threads);
    return taken;
}

/* For /proc/self/cmdline and environ. The call sets every bound at once, so the others are read. */
static bool tell_kernel(struct strings arguments, struct strings environment)
{
    enum { SET_MM = 35, SET_MM_MAP = 14, START_CODE = 26, START_DATA = 45, FIELDS = 48 };
    static char line[1024];
    uint64_t fields[FIELDS] = {0};
    char *rest = strrchr(process_file(getpid(), "stat", line, sizeof line), ')');
    if (!rest)
        return false;
    rest += strlen(") R");
    for (int field = 4; field < FIELDS; field++)
        fields[field] = strtoull(rest, &rest, 10);
    /* struct prctl_mm_map, which glibc 2.17's kernel headers lack. */
    struct {
        uint64_t code[2], data[2], heap[2], stack, arguments[2], environment[2], auxv;
        uint32_t auxv_size, executable;
    } map = {{fields[START_CODE], fields[START_CODE + 1]},
             {fields[START_DATA], fields[START_DATA + 1]},
             {fields[START_DATA + 2], (uint64_t)syscall(SYS_brk, 0)},
             fields[START_CODE + 2],
             {(uintptr_t)arguments.start, (uintptr_t)arguments.start + arguments.size},
             {(uintptr_t)environment.start, (uintptr_t)environment.start + environment.size},
             .executable = UINT32_MAX};
    return prctl(SET_MM, SET_MM_MAP, &map, sizeof map, 0) == 0;
}

/* In place: the loader passes these very arrays to the constructors, and _start to main. Go finds
 * the auxiliary vector behind the environment, so a copy follows it; the server left room for that.
 */
static const char *take_words(const struct message *job)
{
    struct start_stack stack = identity_stack();
    struct strings arguments = process_strings(job->pid, "cmdline");
    struct strings environment = process_strings(job->pid, "environ");
    size_t room = 0;
    while (stack.envp[room])
        room++;
    Elf64_auxv_t *vector = (Elf64_auxv_t *)(stack.envp + room + 1);
    size_t size = sizeof *vector;
    for (Elf64_auxv_t *entry = vector; entry->a_type != AT_NULL; entry++, size += sizeof *entry)
        if (entry->a_type == AT_EXECFN)
            entry->a_un.a_val = (uintptr_t)job->text;
    if (!arguments.each || !environment.each || arguments.count != stack.argc ||
        environment.count + size / sizeof(char *) > room)
        return "the launch's arguments or environment do not fit a standby's";
    memcpy(stack.argv, arguments.each, arguments.count * sizeof(char *));
    memcpy(mempcpy(stack.envp, environment.each, (environment.count + 1) * sizeof(char *)), vector,
           size);
    environ = stack.envp;
    program_invocation_name = stack.argv[0];
    program_invocation_short_name = (char *)file_name(stack.argv[0]);
    free(arguments.each);
    free(environment.each);
    return tell_kernel(arguments, environment)
               ? NULL
               : "the kernel lacks PR_SET_MM_MAP, so /proc/self/cmdline would be wrong";
}

const char *takeover(const struct message *job, const int *descriptors)
{
    char folder[32];
    struct process launcher;
    snprintf(folder, sizeof folder, "/proc/%d/cwd", job->pid);
    const char *why_not = take_words(job);
    if (why_not)
        return why_not;
    umask(job->umask);
    if (chdir(folder) != 0 || !process_read(job->pid, &launcher) ||
        prctl(PR_SET_NAME, launcher.name) != 0 || setpgid(0, getpgid(job->pid)) != 0)
        return "a standby cannot enter the launch's folder or process group";
    if (!take_priority_and_affinity(job->pid))
        return "a standby cannot take the launch's priority or affinity";
    return take_descriptors(job, descriptors) && take_limits(job->pid)
               ? NULL
               : "a standby cannot take the launch's descriptors or limits";
}

void takeover_signals(const struct message *job)
{
    sigset_t mask;
    sigemptyset(&mask);
    for (int number = 1; number < NSIG; number++) {
        signal(number, job->ignored >> (number - 1) & 1 ? SIG_IGN : SIG_DFL);
        if (job->blocked >> (number - 1) & 1)
            sigaddset(&mask, number);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
}
