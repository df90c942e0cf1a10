#include "cli/bench/measure/launch.h"

#include "cli/probe/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 3000 };
enum { SIGNALS, OUTPUT, ERRORS, WATCHED };

static int signals = -1;
static int interrupted;

void launch_prepare(void)
{
    if (signals >= 0)
        return;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGCHLD);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup is to be respected */
        sigaddset(&set, SIGHUP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    if (sigismember(&set, SIGHUP))
        signal(SIGHUP, SIG_DFL);
    signal(SIGCHLD, SIG_DFL);
    signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        quit(STATUS_FAULT, "cannot watch over processes: %s", strerror(errno));
}

/* Gives true if a stop has been asked for since the last call. */
static bool take_signals(void)
{
    bool stop = false;
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) > 0)
        if (info.ssi_signo != SIGCHLD) {
            interrupted = (int)info.ssi_signo;
            stop = true;
        }
    return stop;
}

int launch_interrupted(void)
{
    take_signals();
    return interrupted;
}

static int start(const struct launch *request, int output, int errors, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO,
                                     request->input ? request->input : "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, request->command[0], &files, &attributes, request->command,
                             request->environment);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void keep_tail(struct timing *timing, const char *bytes, size_t size)
{
    size_t room = sizeof timing->errors - 1;
    size_t taken = size < room ? size : room;
    size_t had = strlen(timing->errors);
    size_t kept = had < room - taken ? had : room - taken;
    memmove(timing->errors, timing->errors + had - kept, kept);
    memcpy(timing->errors + kept, bytes + size - taken, taken);
    timing->errors[kept + taken] = '\0';
}

/* Reads once, into the digester or else the tail. At the end it closes the descriptor. */
static void take(int *descriptor, struct digester *digester, struct timing *timing)
{
    static char bytes[DIGEST_BLOCK];
    ssize_t size = read(*descriptor, bytes, sizeof bytes);
    if (size <= 0) {
        close(*descriptor);
        *descriptor = -1;
    } else if (digester) {
        digester_add(digester, bytes, (size_t)size);
    } else {
        keep_tail(timing, bytes, (size_t)size);
    }
}

static double seconds_in(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static bool reap(struct timing *timing)
{
    int status = 0;
    struct rusage usage;
    if (wait4(timing->group, &status, WNOHANG, &usage) <= 0)
        return false;
    timing->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    timing->user = seconds_in(usage.ru_utime);
    timing->system = seconds_in(usage.ru_stime);
    timing->peak_bytes = (double)usage.ru_maxrss * 1024;
    return true;
}

/* A run lasts until the command has ended and its output has too, as it does for `$(command)`. */
static void watch(const struct launch *request, struct pollfd watched[], struct timing *timing)
{
    int64_t deadline = request->timeout > 0 ? timing->began + (int64_t)(request->timeout * 1e9) : 0;
    bool reaped = false;
    bool killed = false;
    while (!reaped || (!killed && (watched[OUTPUT].fd >= 0 || watched[ERRORS].fd >= 0))) {
        poll(watched, WATCHED, 50);
        for (int i = OUTPUT; i < WATCHED; i++)
            if (watched[i].revents)
                take(&watched[i].fd, i == OUTPUT ? request->output : NULL, timing);
        bool stop = watched[SIGNALS].revents && take_signals();
        reaped = reaped || reap(timing);
        timing->timed_out = timing->timed_out || (deadline && now_ns() > deadline);
        if (!killed && (stop || timing->timed_out)) {
            kill(-timing->group, SIGKILL);
            killed = true;
        }
    }
    timing->ended = now_ns();
}

struct timing launch(const struct launch *request)
{
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    char name[] = P_tmpdir "/gpufast-output-XXXXXX";
    int scratch = request->output ? -1 : mkostemp(name, O_CLOEXEC);
    if (request->output ? pipe2(output, O_CLOEXEC) || pipe2(errors, O_CLOEXEC)
                        : scratch < 0 || unlink(name))
        quit(STATUS_FAULT, "cannot take a command's output: %s", strerror(errno));

    struct timing timing = {.began = now_ns()};
    int error = request->output ? start(request, output[1], errors[1], &timing.group)
                                : start(request, scratch, scratch, &timing.group);
    close(output[1]);
    close(errors[1]);
    struct pollfd watched[WATCHED] = {
        {signals, POLLIN, 0}, {output[0], POLLIN, 0}, {errors[0], POLLIN, 0}};
    if (error) {
        timing.status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
        snprintf(timing.errors, sizeof timing.errors, "%s: %s\n", request->command[0],
                 strerror(error));
    } else {
        watch(request, watched, &timing);
    }
    close(watched[OUTPUT].fd);
    close(watched[ERRORS].fd);
    lseek(scratch, 0, SEEK_SET);
    while (scratch >= 0)
        take(&scratch, NULL, &timing);
    return timing;
}

/* Reaps what `which` means to waitpid. Gives false if some of it outlasts the time. */
static bool reap_all(pid_t which, int milliseconds)
{
    int64_t deadline = now_ns() + milliseconds * 1000000LL;
    for (pid_t reaped = 0; (reaped = waitpid(which, NULL, WNOHANG)) >= 0;) {
        if (reaped)
            continue;
        if (now_ns() > deadline)
            return false;
        poll(&(struct pollfd){signals, POLLIN, 0}, 1, 10);
        take_signals();
    }
    return true;
}

void launch_await_helpers(struct timing *timing)
{
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_CHILDREN, &before);
    if (timing->group > 0)
        reap_all(-timing->group, PATIENCE_MS);
    getrusage(RUSAGE_CHILDREN, &after);
    timing->user += seconds_in(after.ru_utime) - seconds_in(before.ru_utime);
    timing->system += seconds_in(after.ru_stime) - seconds_in(before.ru_stime);
}

static void signal_child(const struct process *process, void *number)
{
    if (process->parent == getpid())
        kill(process->pid, *(int *)number);
}

/* Each round's orphans become children, for the next. One that cannot be killed is given up. */
void launch_end_leftovers(void)
{
    for (int round = 0; round < 100 && !reap_all(-1, round ? 100 : 0); round++) {
        int number = round < PATIENCE_MS / 100 ? SIGTERM : SIGKILL;
        for_each_process(signal_child, &number);
    }
}
