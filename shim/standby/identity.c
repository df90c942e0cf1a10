/* The EQUAL_ATTRIBUTES. Each function adds the value of one to the launch's identity. */
#include "shim/standby/job.h"

#include "common/system/records.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/learn/driver_search.h"
#include "shim/learn/learning.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static char text[PATH_MAX];

/* With its length in front, so that no two lists of values give the same bytes. */
static void add(const void *bytes, size_t size)
{
    struct identity *identity = &launch.job.identity;
    uint32_t length = (uint32_t)size;
    if (identity->size + sizeof length + size <= sizeof identity->bytes)
        memcpy(mempcpy(identity->bytes + identity->size, &length, sizeof length), bytes, size);
    identity->size += (uint32_t)(sizeof length + size);
}

static void add_number(long number)
{
    add(&number, sizeof number);
}

static void add_text(const char *string)
{
    add(string, strlen(string));
}

static void add_contents(const char *path)
{
    add_text(file_start(path, text, sizeof text));
}

static void add_status(const char *label)
{
    const char *value = status_value(label);
    add(value, strcspn(value, "\n"));
}

/* With `version`, a file that has been written since is another. */
static void add_file(const char *path, bool version)
{
    struct stat status = {0};
    stat(path, &status);
    uint64_t facts[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                        (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    add(facts, version ? sizeof facts : 2 * sizeof *facts);
}

static void add_option(int option, long which)
{
    add_number(prctl(option, which, 0L, 0L, 0L));
}

static void add_variables(const char *const prefixes[], const char *const except[])
{
    for (char **entry = environ; *entry; entry++)
        if (starts_with_one(*entry, prefixes) && !starts_with_one(*entry, except))
            add_text(*entry);
}

static void add_executable(void)
{
    add_file("/proc/self/exe", true);
    add_number((long)(launch.is_python ? learning_key()->interpreter_hash : learning_key()->hash));
}

static bool add_library(const struct object *object, void *unused)
{
    (void)unused;
    if (strchr(object->path, '/')) {
        add_text(object->path);
        add_file(object->path, true);
    }
    return false;
}

static void add_libraries(void)
{
    objects_find(add_library, NULL);
}

/* The loader remembers that a folder was missing, and never looks there again. */
static bool add_folder(char *path)
{
    if (*path == '/') {
        add_file(path, false);
        size_t length = strlen(path);
        snprintf(path + length, PATH_MAX - length, "glibc-hwcaps");
        add_file(path, false);
    }
    return false;
}

static bool add_own_folders(const struct object *object, void *unused)
{
    (void)unused;
    search_path_each(object_search_path(object),
                     *object->path ? object->path : learning_key()->program, text, add_folder);
    return false;
}

static void add_library_folders(void)
{
    search_path_each(getenv("LD_LIBRARY_PATH"), learning_key()->program, text, add_folder);
    objects_find(add_own_folders, NULL);
}

static void add_driver_file(void)
{
    const char *path = driver_search_default();
    launch.needs_folder |= *path != '/' && strchr(path, '/');
    add_file(path, true);
}

/* The loader has passed both arrays' places to the constructors, so they cannot move or grow. An
 * interpreter is long past that. */
static void add_argument_count(void)
{
    add_number(launch.is_python ? 0 : (long)launch.argc);
}

static void add_variable_count(void)
{
    long count = 0;
    while (!launch.is_python && environ[count])
        count++;
    add_number(count);
}

static void add_cuda_variables(void)
{
    static const char *const OF_DRIVER[] = {"CUDA", "NV", "__NV", "__GL", NULL};
    add_variables(OF_DRIVER, (const char *const[]){NULL});
    for (char **entry = environ; *entry; entry++) {
        const char *name_end = starts_with_one(*entry, OF_DRIVER) ? strchr(*entry, '=') : NULL;
        launch.needs_folder |=
            name_end && name_end[1] != '/' &&
            (strstr(*entry, "_PATH=") || strstr(*entry, "_FILE=") || strstr(*entry, "_DIRECTORY="));
    }
    if (launch.needs_folder)
        add_file(".", false);
}

static void add_start_variables(void)
{
    static const char *const READ_AT_START[] = {
        "LD_", "GLIBC_", "MALLOC_", "TZ=", "HOME=", "XDG_CACHE_HOME=", "GPUFAST", NULL};
    static const char *const READ_AGAIN[] = {LAUNCHER_VARIABLE,
                                             "GPUFAST_REPORT=", "GPUFAST_LOG=", NULL};
    add_variables(READ_AT_START, READ_AGAIN);
    add_text(settings()->profiles);
}

static void add_credentials(void)
{
    static const char LABELS[][8] = {"Uid",    "Gid",    "Groups", "CapInh",
                                     "CapPrm", "CapEff", "CapBnd", "CapAmb"};
    for (size_t i = 0; i < COUNT_OF(LABELS); i++)
        add_status(LABELS[i]);
    add_option(PR_GET_SECUREBITS, 0);
    add_option(PR_GET_DUMPABLE, 0);
    add_contents("/proc/self/sessionid"); /* the audit system's, which a login sets with its user */
}

static void add_no_new_privs(void)
{
    add_status("NoNewPrivs");
}

bool may_inspect(int other)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/exe", other);
    return readlink(path, &(char){0}, 1) > 0;
}

/* Landlock shows nowhere else. This only keeps its launches apart; may_inspect decides. */
static void add_confinement(void)
{
    add_contents("/proc/self/attr/current");
    add_number(may_inspect(launch.server));
}

static void add_namespaces(void)
{
    static const char NAMES[][20] = {"mnt",
                                     "user",
                                     "net",
                                     "ipc",
                                     "uts",
                                     "pid",
                                     "pid_for_children",
                                     "cgroup",
                                     "time",
                                     "time_for_children"};
    int folder = open("/proc/self/ns", O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        ssize_t length = readlinkat(folder, NAMES[i], text, sizeof text);
        add(text, length > 0 ? (size_t)length : 0);
    }
    close(folder);
    add_file("/", false);
}

static void add_cgroup(void)
{
    add_contents("/proc/self/cgroup");
}

static void add_session(void)
{
    struct process self = {0};
    process_read(getpid(), &self);
    add_number(getsid(0));
    add_number(self.terminal);
}

static void add_keyring(void)
{
    enum { GET_ID = 0, OF_SESSION = -3 };
    /* A filter may end the process for this call, and the launch then has the batch's own. */
    if (strtol(status_value("Seccomp"), NULL, 10) == 0)
        add_number(syscall(SYS_keyctl, GET_ID, OF_SESSION, 0));
}

/* The loader has laid the address space out by it, and threads' stacks take their size from it. */
static void add_stack_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    add_number((long)limit.rlim_cur);
}

static void add_scheduling(void)
{
    enum { OF_A_PROCESS = 1, GET_IO_FLUSHER = 58 };
    struct sched_param parameters = {0};
    sched_getparam(0, &parameters);
    add_number(sched_getscheduler(0));
    add_number(parameters.sched_priority);
    add_number(syscall(SYS_ioprio_get, OF_A_PROCESS, 0));
    add_option(PR_GET_TIMERSLACK, 0);
    add_option(GET_IO_FLUSHER, 0);
}

static void add_memory_settings(void)
{
    enum { MAX_NODES = 1024, GET_THP_DISABLE = 42, GET_MDWE = 66, GET_MEMORY_MERGE = 68 };
    struct {
        long policy;
        uint64_t nodes[MAX_NODES / 64];
    } numa = {0};
    syscall(SYS_get_mempolicy, &numa.policy, numa.nodes, MAX_NODES, NULL, 0);
    add(&numa, sizeof numa);
    add_status("Mems_allowed_list");
    add_contents("/proc/self/oom_score_adj");
    add_contents("/proc/self/coredump_filter");
    add_number(personality(0xffffffff));
    add_option(GET_THP_DISABLE, 0);
    add_option(GET_MDWE, 0);
    add_option(GET_MEMORY_MERGE, 0);
    add_option(PR_MCE_KILL_GET, 0);
}

static void add_processor_settings(void)
{
    enum { SCHED_CORE = 62 };
    uint64_t values[2] = {0};
    prctl(PR_GET_TSC, &values[0], 0L, 0L, 0L);
    prctl(SCHED_CORE, 0L, 0L, 0L, &values[1]);
    add(values, sizeof values);
    add_status("Speculation_Store_Bypass");
    add_status("SpeculationIndirectBranch");
}

/* The interpreter has read these before a template is forked. The standby itself compares the
 * variables that .pth files and sitecustomize may have read. */
static void add_python_command(void)
{
    static const char *const READ_AT_START[] = {"PYTHON",   "__PYVENV",  "LANG",      "LC_",
                                                "LOCPATH=", "COVERAGE_", "COV_CORE_", NULL};
    if (!launch.is_python)
        return;
    add_variables(READ_AT_START, (const char *const[]){NULL});
    add(launch.python_command.start, launch.python_command.size);
}

/* CPython handles SIGINT only if it was not ignored, and keeps a table of every signal's action. */
static void add_python_signals(void)
{
    if (launch.is_python)
        add_status("SigIgn");
}

void identity_describe(void)
{
    struct request *request = &launch.job.request;
    struct identity *identity = &launch.job.identity;
#define DESCRIBE(name) add_##name(), identity->ends[EQUAL_##name] = identity->size;
    EQUAL_ATTRIBUTES(DESCRIBE)
    for (uint32_t i = 0, start = 0; i < EQUAL_COUNT && identity->size <= sizeof identity->bytes;
         start = identity->ends[i++])
        request->digests[i] =
            hash_bytes(HASH_START, identity->bytes + start, identity->ends[i] - start);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    request->card_choice = hash_text(learning_plan()->cards, visible ? visible : "");
}

int identity_difference(const struct job *own, const struct job *offered)
{
    const struct identity *one = &own->identity;
    const struct identity *other = &offered->identity;
    for (uint32_t i = 0, start = 0; i < EQUAL_COUNT; start = one->ends[i++])
        if (one->ends[i] != other->ends[i] ||
            (memcmp(one->bytes + start, other->bytes + start, one->ends[i] - start) != 0 &&
             !(i == EQUAL_session && offered->request.python.has_no_terminal)))
            return (int)i;
    return -1;
}
