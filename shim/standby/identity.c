#include "shim/standby/identity.h"

#include "common/batch/protocol.h"
#include "common/system/host.h"
#include "common/system/records.h"
#include "shim/core/loaded/symbols.h"
#include "shim/learn/learning.h"

#include <sched.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct start_stack stack;
static int startup_objects;

/* A library's _init calls the shim first, so the constructors of one without it may have run. */
static bool may_have_run(const struct object *object, void *unused)
{
    (void)unused;
    startup_objects++;
    return object_number(object, DT_PREINIT_ARRAYSZ) ||
           (*object->path && object_number(object, DT_INIT_ARRAYSZ) &&
            !object_number(object, DT_INIT) && !starts_with(file_name(object->path), "libc.so"));
}

const char *identity_note_start(void)
{
    /* argc stands before argv, whose NULL stands before envp. */
    stack.envp = environ;
    if (objects_find(may_have_run, NULL).path)
        return "it has code that runs before a standby could stop it";
    while ((uintptr_t)stack.envp[-2 - (ptrdiff_t)stack.argc] != stack.argc)
        stack.argc++;
    stack.argv = stack.envp - 1 - stack.argc;
    if (host_debugger_attached())
        return DEBUGGER_ATTACHED;
    return host_limits_address_space() ? "ulimit -v is set" : NULL;
}

struct start_stack identity_stack(void)
{
    return stack;
}

static uint64_t with_file(uint64_t hash, const char *path, bool content)
{
    struct stat status = {0};
    stat(path, &status);
    hash = hash_bytes(hash, &status.st_dev, sizeof status.st_dev);
    hash = hash_bytes(hash, &status.st_ino, sizeof status.st_ino);
    if (!content)
        return hash;
    hash = hash_bytes(hash, &status.st_size, sizeof status.st_size);
    return hash_bytes(hash, &status.st_ctim, sizeof status.st_ctim);
}

struct tour {
    uint64_t hash;
    int objects_left;
};

static bool add_object(const struct object *object, void *data)
{
    struct tour *tour = data;
    tour->hash = with_file(tour->hash, *object->path ? object->path : "/proc/self/exe", true);
    return --tour->objects_left == 0;
}

/* Sums, so that the order of the variables does not matter. */
static bool add_variable(const char *entry, const void *sum)
{
    static const char *const READ_AT_START[] = {
        "LD_",  "GLIBC_", "MALLOC_", "TZ=",  "HOME=",   "XDG_CACHE_HOME=",
        "CUDA", "NV",     "__NV",    "__GL", "GPUFAST", NULL};
    static const char *const READ_AGAIN[] = {STANDBY_VARIABLE, LAUNCHER_VARIABLE,
                                             "GPUFAST_REPORT=", "GPUFAST_LOG=", NULL};
    if (starts_with_one(entry, READ_AT_START) && !starts_with_one(entry, READ_AGAIN))
        *(uint64_t *)sum += hash_text(HASH_START, entry);
    return false;
}

static bool add_status(const char *line, const void *sum)
{
    static const char *const FIXED[] = {"Uid:",         "Gid:",    "Groups:",    "Cap",
                                        "NoNewPrivs:",  "Seccomp", "TracerPid:", "Mems_allowed:",
                                        "THP_enabled:", NULL};
    if (starts_with_one(line, FIXED))
        *(uint64_t *)sum += hash_text(HASH_START, line);
    return false;
}

uint64_t identity_of_self(const struct start_plan *plan)
{
    static const char PLACES[][24] = {"/",
                                      "/proc/self/ns/mnt",
                                      "/proc/self/ns/pid",
                                      "/proc/self/ns/net",
                                      "/proc/self/ns/user",
                                      "/proc/self/ns/ipc",
                                      "/proc/self/ns/uts",
                                      "/proc/self/ns/cgroup",
                                      "/proc/self/ns/time"};
    static const char TEXTS[][28] = {"/proc/self/cgroup", "/proc/self/oom_score_adj",
                                     "/proc/self/attr/current"};
    static char text[1 << 15];
    struct tour tour = {learning_key() ? learning_key()->hash : 0, startup_objects};
    objects_find(add_object, &tour);
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        tour.hash = with_file(tour.hash, PLACES[i], false);
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        tour.hash = hash_text(tour.hash, file_start(TEXTS[i], text, sizeof text));

    enum { OF_A_PROCESS = 1, MAX_NODES = 1024 };
    struct {
        uint64_t sum, argc, stack_limit, cards, nodes[MAX_NODES / 64];
        int queues, copy_queues, session, scheduler, persona, io_priority, memory_policy, padding;
    } facts = {.argc = stack.argc,
               .cards = plan->cards,
               .queues = plan->queues,
               .copy_queues = plan->copy_queues,
               .session = getsid(0),
               .scheduler = sched_getscheduler(0),
               .persona = personality(0xffffffff),
               .io_priority = (int)syscall(SYS_ioprio_get, OF_A_PROCESS, 0)};
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    facts.stack_limit = limit.rlim_cur;
    syscall(SYS_get_mempolicy, &facts.memory_policy, facts.nodes, MAX_NODES, NULL, 0);
    record_find("/proc/self/environ", '\0', text, sizeof text, add_variable, &facts.sum);
    record_find("/proc/self/status", '\n', text, sizeof text, add_status, &facts.sum);
    return hash_bytes(tour.hash, &facts, sizeof facts);
}
