#include "helper/keeper.h"

#include "common/system/keeper_state.h"
#include "common/system/processes.h"
#include "common/system/records.h"
#include "common/system/scheduler.h"
#include "common/system/teardown.h"

#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_past_stderr(int folder, const char *name, void *unused)
{
    (void)unused;
    int descriptor = (int)strtol(name, NULL, 10);
    if (descriptor > STDERR_FILENO && descriptor != folder)
        close(descriptor);
}

void close_inherited_descriptors(void)
{
    folder_each("/proc/self/fd", close_past_stderr, NULL);
}

/* Also fills the standard three, so that no later descriptor is taken for one of them. */
static int open_nothing(void)
{
    int nothing = 0;
    do
        nothing = open("/dev/null", O_RDWR);
    while (nothing >= 0 && nothing <= STDERR_FILENO);
    return nothing;
}

/* Gives the locked state file, or -1 with errno EAGAIN if another keeper has it. */
static int become_the_keeper(void)
{
    /* A keeper that is leaving may remove the file or the folder in between. */
    for (int attempt = 0; attempt < 100; attempt++) {
        int file = keeper_state_open(true);
        if (file < 0 && errno == ENOENT)
            continue;
        if (file < 0 || !keeper_state_lock(file, KEEPER_RUNS))
            return -1;
        if (!keeper_state_was_removed(file))
            return file;
        close(file);
    }
    return -1;
}

const char *keeper_start_driver(void)
{
    static char message[512];
    void *library = dlopen(DRIVER_SONAME, RTLD_LAZY);
    __typeof__(cuInit) *init = library ? (__typeof__(cuInit) *)dlsym(library, "cuInit") : NULL;
    CUresult result = init ? init(0) : CUDA_ERROR_NO_DEVICE;
    if (!init)
        snprintf(message, sizeof message, "there is no NVIDIA driver to keep: %s", dlerror());
    else
        snprintf(message, sizeof message, "the driver does not start: cuInit gives %d%s",
                 (int)result, result == CUDA_ERROR_NO_DEVICE ? ", no card is visible" : "");
    return result == CUDA_SUCCESS ? NULL : message;
}

/* A program of this user and job that has the shim, and the driver up. */
static bool is_client(const struct process *process, void *unused)
{
    (void)unused;
    return !starts_with(process->name, "gpufast") &&
           process_has_open(process->pid, "/dev/nvidia-uvm") &&
           (!job_id() || job_has_process(process->pid)) &&
           process_has_mapped(process->pid, "/libgpufast.so");
}

/* Programs touch the file as they exit. Those that still run are looked for when the time is up. */
static int64_t idle_left_ms(int file, int64_t idle_ms)
{
    struct stat status;
    struct timespec now;
    if (fstat(file, &status) != 0)
        return 0;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t left = idle_ms - (now.tv_sec - status.st_mtim.tv_sec) * 1000 -
                   (now.tv_nsec - status.st_mtim.tv_nsec) / 1000000;
    return left <= 0 && processes_find(is_client, NULL) && futimens(file, NULL) == 0 ? idle_ms
                                                                                     : left;
}

/* A scheduler may not find a detached process, so the keeper watches the job itself. It also
 * watches its file, without which nobody could find it. Gives the file that it has in the end. */
static int stay(int file, int64_t idle_ms, int leader, const sigset_t *stops)
{
    enum { WATCH_MS = 250 };
    for (int64_t left = WATCH_MS; !idle_ms || (left = idle_left_ms(file, idle_ms)) > 0;) {
        struct timespec pause = {.tv_nsec = (left < WATCH_MS ? left : WATCH_MS) * 1000000};
        if (sigtimedwait(stops, NULL, &pause) > 0 || (leader && !process_is_alive(leader)))
            break;
        if (keeper_state_was_removed(file)) {
            close(file);
            file = become_the_keeper();
            if (!keeper_state_lock(file, KEEPER_READY))
                break;
        }
    }
    return file;
}

int keeper_run(struct keeping keeping)
{
    sigset_t stops = signal_set_of(SIGTERM);
    sigaddset(&stops, SIGINT);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&stops, SIGHUP);
    sigprocmask(SIG_SETMASK, &stops, NULL);
    if (!keeping.holds_teardown)
        close_inherited_descriptors();
    int nothing = open_nothing();

    int file = become_the_keeper();
    if (file < 0 && errno == EAGAIN) {
        puts("a keeper is running already");
        return 0;
    }
    if (file < 0) {
        char folder[64];
        keeper_folder(folder, sizeof folder);
        fprintf(stderr, "gpufast: the keeper cannot use %s: %s\n", folder,
                errno == EPERM ? "it is not a folder of yours with mode 700" : strerror(errno));
        return 1;
    }
    int64_t began = now_ns();
    const char *failure = keeper_start_driver();
    bool started = !failure && chdir("/") == 0;
    if (failure)
        fprintf(stderr, "gpufast: %s\n", failure);
    if (started) {
        keeper_state_write(file, keeping.cold_start_ns ? keeping.cold_start_ns : now_ns() - began);
        /* gpufast ab waits for a teardown by the helper's process group, so that changes last. */
        teardown_finish();
        prctl(PR_SET_NAME, "gpufast-keeper");
        if (keeping.holds_teardown)
            setsid();
        keeper_state_lock(file, KEEPER_READY);
        for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
            dup2(nothing, descriptor);
        close(nothing);
        file = stay(file, keeping.idle_ms, keeping.leader, &stops);
    }
    keeper_state_remove(file);
    return !started;
}
