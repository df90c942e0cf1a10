#include "common/system/host.h"

#include "common/system/processes.h"
#include "common/system/records.h"
#include "common/system/scheduler.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

bool host_debugger_attached(void)
{
    /* How CUPTI tools and Nsight Systems, compute-sanitizer and Nsight Compute get in. */
    if (is_set("CUDA_INJECTION64_PATH") || is_set("NV_SANITIZER_INJECTION_PORT_BASE") ||
        is_set("NV_NSIGHT_INJECTION_PORT_BASE") || is_set("NV_COMPUTE_PROFILER_PERFWORKS_DIR"))
        return true;
    const char *preloads = getenv("LD_PRELOAD");
    if (preloads && strstr(preloads, "vgpreload_core"))
        return true;
    static const char KEY[] = "\nTracerPid:\t";
    char status[512];
    const char *tracer = strstr(file_start("/proc/self/status", status, sizeof status), KEY);
    return tracer && tracer[sizeof KEY - 1] != '0';
}

bool host_limits_address_space(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* access also asks the device cgroup, with which a scheduler fences a job's cards. */
struct host_cards host_cards(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    struct host_cards cards = {.chosen = visible,
                               .partitioned = access("/dev/dxg", F_OK) == 0 ||
                                              (visible && strstr(visible, "MIG-"))};
    for (int minor = 0; minor < MAX_CARDS; minor++) {
        char path[64];
        snprintf(path, sizeof path, "/dev/nvidia%d", minor);
        if (access(path, R_OK | W_OK) != 0)
            continue;
        cards.device_files++;
        /* Each MIG instance is a folder in this one, and so one more link to it. */
        struct stat instances;
        snprintf(path, sizeof path, "/proc/driver/nvidia/capabilities/gpu%d/mig", minor);
        cards.partitioned |= stat(path, &instances) == 0 && instances.st_nlink > 2;
    }
    return cards;
}

bool host_may_have_peers(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    struct host_cards cards = {0};
    if (!visible)
        cards = host_cards();
    return job_has_rank() || (visible && strchr(visible, ',')) || cards.device_files > 1 ||
           cards.partitioned;
}

static bool is_unreaped_orphan(const struct process *process, void *unused)
{
    (void)unused;
    return process->parent == 1 && process->state == 'Z';
}

/* A container's PID 1 may be any program. One that reaps listens for SIGCHLD, and has no zombies.
 * While tini waits in sigtimedwait, its mask does not show the signals that it waits for. */
static bool init_reaps(void)
{
    const ino_t hosts_namespace = 0xEFFFFFFCU; /* PROC_PID_INIT_INO */
    struct stat namespace;
    if (stat("/proc/self/ns/pid", &namespace) == 0 && namespace.st_ino == hosts_namespace)
        return true;
    struct process init;
    char waits_in[64];
    if (!process_read(1, &init))
        return false;
    bool in_system = init.ignored >> (SIGQUIT - 1) & 1; /* system(3) blocks SIGCHLD as it waits */
    return (((init.caught | init.ignored | (in_system ? 0 : init.blocked)) >> (SIGCHLD - 1) & 1) ||
            strstr(process_file(1, "wchan", waits_in, sizeof waits_in), "sigtimedwait")) &&
           !processes_find(is_unreaped_orphan, NULL);
}

bool host_orphans_unsafe(bool adopted)
{
    static _Atomic bool reaps; /* asked for the helper and for the keeper, and slow to find out */
    int subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    if (getpid() == 1 || subreaper)
        return true;
    if (!adopted && !reaps)
        reaps = init_reaps();
    return !adopted && !reaps;
}

bool host_has_mps_daemon(void)
{
    const char *path = getenv("CUDA_MPS_PIPE_DIRECTORY");
    int folder = open(path ? path : "/tmp/nvidia-mps", O_PATH | O_CLOEXEC);
    bool found = faccessat(folder, "control", F_OK, 0) == 0;
    close(folder);
    return found;
}

/* The loader's name for the library may be relative to a folder that the program has left, so the
 * kernel's is used. */
bool file_beside_library(const char *name, int mode, char *path, size_t size)
{
    const char *own =
        mapping_at((const void *)file_beside_library, path, size) ? strchr(path, '/') : NULL;
    if (!own)
        return false;
    size_t folder = (size_t)(file_name(own) - own);
    memmove(path, own, folder);
    return (size_t)snprintf(path + folder, size - folder, "%s", name) < size - folder &&
           access(path, mode) == 0;
}
