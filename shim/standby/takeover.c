/* The HANDED_ATTRIBUTES. Each function gives the standby one of the launch's, or gives false. */
#include "shim/standby/job.h"

#include "common/system/records.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/signals.h"

#include <elf.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct takeover {
    const struct job *job;
    const int *descriptors;
    const struct offer *offer;
};

void takeover_describe(struct job *job)
{
    job->pid = getpid();
    job->plan = plan_digest();
    job->blocked = strtoull(status_value("SigBlk"), NULL, 16);
    job->ignored = strtoull(status_value("SigIgn"), NULL, 16);
    job->umask = umask(0);
    umask(job->umask);
    prctl(PR_GET_PDEATHSIG, &job->parent_death_signal);
    prctl(PR_GET_NAME, job->name);
    memcpy(job->random, (const void *)getauxval(AT_RANDOM), sizeof job->random);
    snprintf(job->path, sizeof job->path, "%s", (const char *)getauxval(AT_EXECFN));
}

/* For /proc/self/cmdline and, unless it is NULL, /proc/self/environ. The call sets every bound at
 * once, so the others are read. */
static bool show_in_proc(const struct strings *arguments, const struct strings *environment)
{
    enum { SET_MM = 35, SET_MM_MAP = 14, START_CODE = 26, START_DATA = 45, START_ENVIRONMENT = 50 };
    static char line[1024];
    static uint64_t fields[START_ENVIRONMENT + 2];
    char *rest = strrchr(file_start("/proc/self/stat", line, sizeof line), ')');
    if (!rest)
        return false;
    rest += strlen(") R");
    for (size_t field = 4; field < COUNT_OF(fields); field++)
        fields[field] = strtoull(rest, &rest, 10);
    if (environment) {
        fields[START_ENVIRONMENT] = (uintptr_t)environment->start;
        fields[START_ENVIRONMENT + 1] = (uintptr_t)environment->start + environment->size;
    }
    /* struct prctl_mm_map, which glibc 2.17's kernel headers lack. */
    struct {
        uint64_t code[2], data[2], heap[2], stack, arguments[2], environment[2], auxv;
        uint32_t auxv_size, executable;
    } map = {{fields[START_CODE], fields[START_CODE + 1]},
             {fields[START_DATA], fields[START_DATA + 1]},
             {fields[START_DATA + 2], (uint64_t)syscall(SYS_brk, 0)},
             fields[START_CODE + 2],
             {(uintptr_t)arguments->start, (uintptr_t)arguments->start + arguments->size},
             {fields[START_ENVIRONMENT], fields[START_ENVIRONMENT + 1]},
             .executable = UINT32_MAX};
    return prctl(SET_MM, SET_MM_MAP, &map, sizeof map, 0) == 0;
}

bool take_title(const char *title)
{
    size_t size = (size_t)snprintf(launch.title, sizeof launch.title, "%s", title) + 1;
    prctl(PR_SET_NAME, title);
    return show_in_proc(&(struct strings){.start = launch.title, .size = size}, NULL);
}

void take_name_of(int pid)
{
    static struct strings arguments; /* /proc shows them from here */
    struct process process;
    arguments = process_strings(pid, "cmdline");
    if (arguments.count && process_read(pid, &process) && show_in_proc(&arguments, NULL))
        prctl(PR_SET_NAME, process.name);
}

static size_t count_of(char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

/* The kernel puts the variables right after the arguments, and setproctitle counts on that. */
static bool join(struct strings *arguments, struct strings *environment)
{
    static char *kept; /* for the rest of the process */
    char *block = kept = malloc(arguments->size + environment->size);
    if (!block)
        return false;
    struct strings *both[] = {arguments, environment};
    for (size_t i = 0; i < COUNT_OF(both); block += both[i++]->size) {
        memcpy(block, both[i]->start, both[i]->size);
        for (size_t word = 0; word < both[i]->count; word++)
            both[i]->each[word] = block + (both[i]->each[word] - both[i]->start);
        both[i]->start = block;
    }
    return true;
}

/* dlopen passes argc and argv to each library's constructors, from private variables of glibc. Only
 * its own first constructor sets those, so that is called again. */
static bool tell_libc(const struct strings *arguments)
{
    typedef void (*constructor)(int, char **, char **);
    struct object libc = object_libc();
    uint64_t init = object_number(&libc, DT_INIT);
    uint64_t array = object_number(&libc, DT_INIT_ARRAY);
    constructor first = init    ? (constructor)(libc.base + init)
                        : array ? *(const constructor *)(libc.base + array)
                                : NULL;
    if (first)
        first((int)arguments->count, arguments->each, environ);
    return program_invocation_name == arguments->each[0];
}

static bool take_arguments_and_variables(const struct takeover *from)
{
    struct strings arguments = from->offer->arguments;
    struct strings environment = from->offer->environment;
    if (!join(&arguments, &environment))
        return false;
    if (launch.is_python) {
        /* A library that was loaded ahead may have kept this array, and its length. */
        for (size_t i = 0; i < launch.argc; i++)
            launch.argv[i] = i < arguments.count ? arguments.each[i] : "";
        environ = environment.each;
        return tell_libc(&arguments) && show_in_proc(&arguments, &environment);
    }
    /* In place: the loader passes these very arrays to the constructors, and _start to main. */
    if (arguments.count != launch.argc || environment.count != count_of(launch.envp))
        return false;
    memcpy(launch.argv, arguments.each, arguments.count * sizeof(char *));
    memcpy(launch.envp, environment.each, environment.count * sizeof(char *));
    environ = launch.envp;
    program_invocation_name = arguments.each[0];
    program_invocation_short_name = (char *)file_name(arguments.each[0]);
    return show_in_proc(&arguments, &environment);
}

/* Go seeds its random numbers from AT_RANDOM. The vector follows the variables on the stack. */
static bool take_auxiliary_vector(const struct takeover *from)
{
    memcpy((void *)getauxval(AT_RANDOM), from->job->random, sizeof from->job->random);
    for (Elf64_auxv_t *entry =
             (Elf64_auxv_t *)(launch.envp + from->offer->own_environment.count + 1);
         entry->a_type != AT_NULL; entry++)
        if (entry->a_type == AT_EXECFN)
            entry->a_un.a_val = (uintptr_t)from->job->path;
    return true;
}

static bool take_name(const struct takeover *from)
{
    return prctl(PR_SET_NAME, from->job->name) == 0;
}

static bool take_umask(const struct takeover *from)
{
    umask(from->job->umask);
    return true;
}

static bool take_folder(const struct takeover *from)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/cwd", from->job->pid);
    return chdir(path) == 0;
}

/* The next two belong to threads, and the driver has started some. */
struct for_threads {
    int priority;
    const cpu_set_t *processors; /* NULL: the priority is to be set */
    bool failed;
};
enum { CPU_SETS = 8 };

static void set_thread(int folder, const char *name, void *data)
{
    (void)folder;
    struct for_threads *all = data;
    int thread = (int)strtol(name, NULL, 10);
    int result = all->processors
                     ? sched_setaffinity(thread, CPU_SETS * sizeof(cpu_set_t), all->processors)
                     : setpriority(PRIO_PROCESS, (id_t)thread, all->priority);
    all->failed |= result != 0 && errno != ESRCH;
}

static bool set_threads(struct for_threads all)
{
    return folder_each("/proc/self/task", set_thread, &all) && !all.failed;
}

static bool take_priority(const struct takeover *from)
{
    errno = 0;
    int priority = getpriority(PRIO_PROCESS, (id_t)from->job->pid);
    return !errno && (priority == getpriority(PRIO_PROCESS, 0) ||
                      set_threads((struct for_threads){.priority = priority}));
}

static bool take_affinity(const struct takeover *from)
{
    static cpu_set_t wanted[CPU_SETS];
    static cpu_set_t own[CPU_SETS];
    return sched_getaffinity(from->job->pid, sizeof wanted, wanted) == 0 &&
           sched_getaffinity(0, sizeof own, own) == 0 &&
           (memcmp(own, wanted, sizeof own) == 0 ||
            set_threads((struct for_threads){.processors = wanted}));
}

static void close_from_to(int first, int end)
{
    enum { CLOSE_RANGE = 436 }; /* from Linux 5.9 on */
    if (first < end && syscall(CLOSE_RANGE, first, end - 1, 0) != 0)
        while (first < end)
            close(first++);
}

/* The placeholders go last, so that a thread of the driver's cannot take one of the numbers. */
static bool take_descriptors(const struct takeover *from)
{
    const struct job *job = from->job;
    for (size_t i = 0; i < job->descriptor_count; i++)
        if (dup2(from->descriptors[i], job->descriptors[i]) < 0 || close(from->descriptors[i]) != 0)
            return false;
    int next = 0;
    for (size_t i = 0; i < job->descriptor_count; next = job->descriptors[i++] + 1)
        close_from_to(next, job->descriptors[i]);
    close_from_to(next, LOW_DESCRIPTORS);
    return true;
}

static bool take_limits(const struct takeover *from)
{
    struct rlimit limit;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        if (prlimit(from->job->pid, resource, NULL, &limit) != 0 ||
            setrlimit(resource, &limit) != 0)
            return false;
    return true;
}

/* A signal that is pending was meant for an earlier job, or for the standby. */
static bool take_signal_state(const struct takeover *from)
{
    while (syscall(SYS_rt_sigtimedwait, &(uint64_t){UINT64_MAX}, NULL, &(struct timespec){0},
                   sizeof(uint64_t)) > 0)
        continue;
    for (uint64_t rest = from->job->ignored ^ launch.job.ignored; rest; rest &= rest - 1)
        signal(__builtin_ctzll(rest) + 1, from->job->ignored & rest & -rest ? SIG_IGN : SIG_DFL);
    return true;
}

/* The waiter makes it fire when the launch's parent dies. */
static bool take_parent_death_signal(const struct takeover *from)
{
    return prctl(PR_SET_PDEATHSIG, (long)from->job->parent_death_signal) == 0;
}

static bool take_process_group(const struct takeover *from)
{
    int group = getpgid(from->job->pid);
    if (from->job->request.python.has_no_terminal && getsid(from->job->pid) != getsid(0))
        return setsid() > 0;
    return group > 0 && setpgid(0, group) == 0;
}

const char *takeover(const struct job *job, const int *descriptors, const struct offer *offer)
{
    const struct takeover from = {job, descriptors, offer};
#define TAKE(name)           \
    if (!take_##name(&from)) \
        return #name;
    HANDED_ATTRIBUTES(TAKE)
    return NULL;
}

void takeover_unblock_signals(const struct job *job)
{
    signals_set_mask(job->blocked);
}
