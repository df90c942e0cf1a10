/* The UNSERVABLE_ATTRIBUTES. Each function says whether this process has one. */
#include "shim/standby/job.h"

#include "common/system/host.h"
#include "common/system/records.h"
#include "common/system/scheduler.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_tracer(void)
{
    return host_debugger_attached() || getenv("LD_AUDIT") || getenv("LD_PROFILE") ||
           getenv("LD_DEBUG");
}

static bool has_address_space_limit(void)
{
    return host_limits_address_space();
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static bool has_subreaper(void)
{
    int subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    return subreaper;
}

/* No other process could ever be in its session, or take its terminal. A Python launch that has no
 * terminal is served all the same; see proxy/relay.c. */
static bool has_session_leader(void)
{
    return getsid(0) == getpid() && !launch.job.request.python.has_no_terminal;
}

static bool has_timers(void)
{
    struct itimerval timer = {0};
    for (int which = ITIMER_REAL; which <= ITIMER_PROF; which++)
        if (getitimer(which, &timer) != 0 || timerisset(&timer.it_value))
            return true;
    return false;
}

static bool has_pending_signals(void)
{
    return strtoull(status_value("SigPnd"), NULL, 16) || strtoull(status_value("ShdPnd"), NULL, 16);
}

static const char *servers_status(const char *label)
{
    static char line[64];
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", launch.server);
    return record_find(path, '\n', line, sizeof line, record_starts_with, label)
               ? line + strlen(label)
               : NULL;
}

/* A new filter needs no_new_privs, which stays set, or CAP_SYS_ADMIN, which a container lacks
 * unless the process enters a user namespace. */
static bool may_have_added_filter(void)
{
    enum { ADMINISTERS = 1 << 21, GET_NO_NEW_PRIVS = 39 };
    char namespace[32];
    snprintf(namespace, sizeof namespace, "/proc/%d/ns/user", launch.server);
    const char *bound = servers_status("CapBnd:");
    return prctl(GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) || !bound ||
           (strtoull(bound, NULL, 16) & ADMINISTERS) ||
           !files_are_same(namespace, "/proc/self/ns/user");
}

/* Filters cannot be read, and none can be removed. So a launch has the same as the server, which
 * has those of the batch, only if it has as many. Linux says how many from 5.9 on. */
static bool has_seccomp_filter(void)
{
    const char *count =
        strtol(status_value("Seccomp"), NULL, 10) ? servers_status("Seccomp_filters:") : NULL;
    return count && strtol(count, NULL, 10) != strtol(status_value("Seccomp_filters"), NULL, 10);
}

static bool has_uncounted_seccomp_filters(void)
{
    return strtol(status_value("Seccomp"), NULL, 10) && *status_value("Seccomp_filters") == '\n' &&
           may_have_added_filter();
}

/* The variable names the launch's pid, and the program compares it with its own. */
static bool has_socket_activation(void)
{
    return getenv("LISTEN_PID") || getenv("WATCHDOG_PID");
}

static void list_descriptor(int folder, const char *name, void *too_many)
{
    struct job *job = &launch.job;
    int number = (int)strtol(name, NULL, 10);
    if (number == folder || number == launch.socket)
        return;
    if (number >= LOW_DESCRIPTORS || job->descriptor_count == MAX_DESCRIPTORS ||
        (fcntl(number, F_GETFD) & FD_CLOEXEC)) /* code that ran before the shim has opened it */
        *(bool *)too_many = true;
    else
        job->descriptors[job->descriptor_count++] = number;
}

static bool has_many_descriptors(void)
{
    bool too_many = false;
    return !folder_each("/proc/self/fd", list_descriptor, &too_many) || too_many;
}

/* They belong to the process, and F_OFD_GETLK sees even the caller's own. Another's count too,
 * since one of those could hide one of these. */
static bool has_record_locks(void)
{
    enum { OFD_GETLK = 36 };
    for (size_t i = 0; i < launch.job.descriptor_count; i++) {
        struct stat status;
        struct flock all = {.l_type = F_WRLCK};
        if (fstat(launch.job.descriptors[i], &status) == 0 && S_ISREG(status.st_mode) &&
            (fcntl(launch.job.descriptors[i], OFD_GETLK, &all) != 0 || all.l_type != F_UNLCK))
            return true;
    }
    return false;
}

static bool is_of_glibc(const struct object *object)
{
    return object_mentions(object, "GLIBC_PRIVATE") || object_is_shim((const void *)object->start);
}

/* Whether it is the _init of glibc's crti.o, whose first act is to call __gmon_start__. */
static bool calls_shim_first(const unsigned char *code)
{
#if defined(__x86_64__)
    static const unsigned char LANDING_PAD[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const unsigned char MAKE_FRAME[] = {0x48, 0x83, 0xec, 0x08};
    static const unsigned char LOAD[] = {0x48, 0x8b, 0x05};
    enum { CALL = 0xe8 };
    int32_t distance = 0;
    for (int depth = 0; depth < 2; depth++) { /* before glibc 2.16 a function lay between */
        code += memcmp(code, LANDING_PAD, sizeof LANDING_PAD) == 0 ? sizeof LANDING_PAD : 0;
        if (memcmp(code, MAKE_FRAME, sizeof MAKE_FRAME) != 0)
            return false;
        code += sizeof MAKE_FRAME;
        if (memcmp(code, LOAD, sizeof LOAD) == 0) {
            memcpy(&distance, code + sizeof LOAD, sizeof distance);
            return object_is_shim(
                *(void *const *)(code + sizeof LOAD + sizeof distance + distance));
        }
        memcpy(&distance, code + 1, sizeof distance);
        if (*code != CALL)
            return false;
        code += 1 + sizeof distance + distance;
    }
    return false;
#else
    /* A hint or none, stp x29, x30, mov x29, sp, and bl to a function that begins with adrp, ldr,
     * cbz. */
    const uint32_t *word = (const uint32_t *)code;
    word += (*word & 0xfffff01fU) == 0xd503201fU;
    if (word[0] != 0xa9bf7bfdU || word[1] != 0x910003fdU || word[2] >> 26 != 0x25)
        return false;
    word += 2 + ((int32_t)(word[2] << 6) >> 6);
    return (word[0] & 0x9f000000U) == 0x90000000U && word[2] >> 24 == 0xb4;
#endif
}

/* A standby parks in the first _init that calls the shim. Any other code may have run before that,
 * once, in the template. The driver's reads only what an equal launch has too. */
static bool may_have_run(const struct object *object, void *unused)
{
    (void)unused;
    if (object_number(object, DT_PREINIT_ARRAYSZ))
        return true;
    if (!*object->path || driver_is_file(object->path) || is_of_glibc(object))
        return false;
    uint64_t init = object_number(object, DT_INIT);
    return init ? !calls_shim_first((const unsigned char *)(object->base + init))
                : object_number(object, DT_INIT_ARRAYSZ) != 0;
}

static bool has_early_constructors(void)
{
    return strtol(status_value("Threads"), NULL, 10) != 1 || symbols_why_dlsym_is_unseen() ||
           (!launch.is_python && objects_find(may_have_run, NULL).path);
}

/* The driver calls these in a standby. Another library's would run before its constructor, and
 * would read an earlier launch's variables. */
static bool has_interposers(void)
{
    static const char NAMES[][16] = {
        "malloc", "calloc", "free", "open",   "open64", "fopen",         "read",          "write",
        "close",  "ioctl",  "mmap", "getenv", "dlopen", "clock_gettime", "pthread_create"};
    for (size_t i = 0; i < COUNT_OF(NAMES) && !launch.is_python; i++) {
        struct definitions found = symbols_named(NAMES[i]);
        struct object first =
            object_at(object_is_shim(found.first) ? found.after_shim : found.first);
        if (first.path && !is_of_glibc(&first) && first.start != getauxval(AT_SYSINFO_EHDR))
            return true;
    }
    return false;
}

/* Ranks reach one another by their process IDs, as MPI's shared memory does. */
static bool has_python_rank(void)
{
    return launch.is_python && job_has_rank() && !job_is_lone_rank();
}

const char *unservable_attribute(void)
{
#define CHECK(name)   \
    if (has_##name()) \
        return #name;
    UNSERVABLE_ATTRIBUTES(CHECK)
    return NULL;
}
