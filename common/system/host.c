#include "common/system/host.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The start of a small file, or "". */
static const char *read_start(const char *path, char *text, size_t size)
{
    ssize_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        length = read(descriptor, text, size - 1);
        close(descriptor);
    }
    text[length > 0 ? length : 0] = '\0';
    return text;
}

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
    const char *tracer = strstr(read_start("/proc/self/status", status, sizeof status), KEY);
    return tracer && tracer[sizeof KEY - 1] != '0';
}

bool host_orphans_unsafe(void)
{
    int subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    char name[32];
    read_start("/proc/1/comm", name, sizeof name);
    return getpid() == 1 || subreaper || strcmp(name, "sleep\n") == 0 ||
           strcmp(name, "tail\n") == 0 || strcmp(name, "cat\n") == 0;
}

bool host_slurm_would_wait(bool has_keeper)
{
    return is_set("SLURM_STEP_ID") || (is_set("SLURM_JOB_ID") && !has_keeper);
}

int host_slurm_task(void)
{
    static const char KEY[] = "\nPPid:\t";
    for (int child = 0, pid = getpid(); pid > 0;) {
        char path[32];
        char status[512];
        snprintf(path, sizeof path, "/proc/%d/status", pid);
        const char *parent = strstr(read_start(path, status, sizeof status), KEY);
        if (starts_with(status, "Name:\tslurmstepd\n"))
            return child;
        child = pid;
        pid = parent ? (int)strtol(parent + sizeof KEY - 1, NULL, 10) : 0;
    }
    return 0;
}

bool host_has_mps_daemon(void)
{
    const char *folder = getenv("CUDA_MPS_PIPE_DIRECTORY");
    char control[PATH_MAX];
    snprintf(control, sizeof control, "%s/control", folder ? folder : "/tmp/nvidia-mps");
    return access(control, F_OK) == 0;
}
