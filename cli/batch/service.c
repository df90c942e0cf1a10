#include "cli/batch/service.h"

#include "cli/batch/trace.h"
#include "cli/probe/preload.h"
#include "common/batch/batch.h"
#include "common/profile/profile.h"
#include "common/system/host.h"
#include "common/system/keeper_state.h"
#include "common/system/limits.h"
#include "common/system/processes.h"
#include "helper/keeper.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t fork_bound_to_parent(const char *name, int parting_signal)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_NAME, name);
        prctl(PR_SET_PDEATHSIG, parting_signal);
        if (getppid() != parent)
            raise(parting_signal);
    }
    return child;
}

static pid_t start_keeper(const char *folder)
{
    pid_t keeper = fork_bound_to_parent("gpufast-keeper", SIGKILL);
    if (keeper != 0)
        return keeper;
    dup2(STDERR_FILENO, STDIN_FILENO);
    int64_t began = now_ns();
    if (keeper_start_driver())
        _exit(1);
    int file = open(text_of("%s/" BATCH_KEEPER, folder), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    keeper_state_write(file, now_ns() - began);
    keeper_state_lock(file, KEEPER_RUNS);
    for (;;)
        pause();
}

/* It holds none of the batch's descriptors. In its own process group, it outlives a signal to the
 * batch's. */
static _Noreturn void hold(const char *folder, bool keeps, struct pool_limits limits, int listener)
{
    setpgid(0, 0);
    listener = fcntl(listener, F_DUPFD, STDERR_FILENO + 1); /* it may have a standard number */
    dup2(listener < 0 ? open("/dev/null", O_RDONLY) : listener, STDIN_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    close_inherited_descriptors();
    pid_t keeper = keeps ? start_keeper(folder) : -1;

    if (settings_in(environ)->log == LOG_DEBUG)
        trace_into(text_of("%s/" BATCH_LOG, folder));
    server_run(listener < 0 ? -1 : STDIN_FILENO, limits);
    if (keeper > 0)
        kill(keeper, SIGKILL);
    remove_tree(folder);
    if (keeper > 0)
        waitpid(keeper, NULL, 0);
    _exit(0);
}

static bool can_keep_profiles(const struct settings *settings)
{
    char folder[PATH_MAX];
    return profile_folder(settings, folder) && can_write_in(folder);
}

struct service service_start(const struct settings *settings, struct pool_limits limits)
{
    const char *other = getenv("TMPDIR");
    char *folder =
        text_of("%s/gpufast-batch-XXXXXX", access("/tmp", W_OK) != 0 && other ? other : "/tmp");
    if (!mkdtemp(folder))
        quit(STATUS_FAULT, "cannot make %s: %s", folder, strerror(errno));
    struct service service = {
        .folder = folder,
        .tally = open(text_of("%s/" BATCH_TALLY, folder), O_RDONLY | O_CREAT | O_CLOEXEC, 0600)};
    list_add(&service.assignments, text_of(BATCH_VARIABLE "=%d:%s", getpid(), folder));
    if (settings->level > LEVEL_DEFAULT && !can_keep_profiles(settings))
        list_add(&service.assignments, text_of("GPUFAST_PROFILES=%s/profiles", folder));

    bool useful = settings->enabled && !host_has_mps_daemon();
    bool keeps = useful && (settings->keep_ms || !setting_is_given(settings, "GPUFAST_KEEP"));
    int listener = useful && settings->level == LEVEL_MAX && limits.standbys
                       ? server_listen(text_of("%s/" BATCH_SOCKET, folder))
                       : -1;
    limits.host_bytes = (int64_t)(limits_memory_left() / 3);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    fflush(NULL);
    service.pid = fork_bound_to_parent("gpufast-batch", SIGTERM);
    if (service.pid == 0)
        hold(folder, keeps, limits, listener);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (service.pid < 0) {
        remove_tree(folder);
        quit(STATUS_FAULT, "cannot start a process: %s", strerror(errno));
    }
    close(listener);
    return service;
}

struct program_tally service_end(const struct service *service)
{
    /* The caller may have reaped it, and its pid then be another's. */
    if (waitpid(service->pid, NULL, WNOHANG) == 0) {
        kill(service->pid, SIGTERM);
        kill(service->pid, SIGCONT);
        waitpid(service->pid, NULL, 0);
    }
    remove_tree(service->folder); /* if that process was killed */
    for (int helper = 0; (helper = helper_child()) && waitpid(helper, NULL, 0) > 0;)
        continue;
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;

    struct program_tally totals = tallies_read(service->tally).total;
    close(service->tally);
    return totals;
}
