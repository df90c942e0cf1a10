#include "cli/bench/measure/launch.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_MS = 3000 };
enum { SIGNALS, OUTPUT, ERRORS, WATCHED };

static int start(const struct launch *request, int output, int errors, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO,
                                     request->input ? request->input : "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &(sigset_t){0});
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, request->command[0], &files, &attributes, request->command,
                             request->environment);
    if (error == ENOEXEC) { /* a script without #!, which a shell and execvp run with sh */
        struct list words = list_of(WORDS("/bin/sh", "-c", "exec \"$0\" \"$@\""), request->command);
        error = posix_spawn(child, words.items[0], &files, &attributes, words.items,
                            request->environment);
    }
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void keep_tail(char tail[TAIL_SIZE], const char *bytes, size_t size)
{
    size_t room = TAIL_SIZE - 1;
    size_t taken = MIN(size, room);
    size_t had = strlen(tail);
    size_t kept = MIN(had, room - taken);
    memmove(tail, tail + had - kept, kept);
    memcpy(tail + kept, bytes + size - taken, taken);
    tail[kept + taken] = '\0';
}

/* Reads once. At the end it closes the descriptor. */
static void take(const struct launch *request, int *descriptor, bool is_output,
                 struct timing *timing)
{
    static char bytes[DIGEST_BLOCK];
    ssize_t size = read(*descriptor, bytes, sizeof bytes);
    if (size <= 0) {
        close(*descriptor);
        *descriptor = -1;
        return;
    }
    if (is_output)
        digester_add(request->output, bytes, (size_t)size);
    keep_tail(is_output ? timing->output : timing->errors, bytes, (size_t)size);
    if (request->shown) {
        fwrite(bytes, 1, (size_t)size, is_output ? stdout : stderr);
        fflush(stdout);
    }
}

static double seconds_in(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Gives false unless the group `from` has the terminal. */
static bool pass_terminal(pid_t from, pid_t to)
{
    sigset_t stop = signal_set_of(SIGTTOU);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    bool passed = tcgetpgrp(terminal) == from && tcsetpgrp(terminal, to) == 0;
    close(terminal);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    return passed;
}

/* A run has a process group of its own, which the kernel stops when it uses the terminal. It then
 * gets the terminal until it ends, and with it the user's Ctrl-C and Ctrl-Z. */
static void handle_stop(struct timing *timing, int number)
{
    if (number == SIGTSTP && pass_terminal(timing->group, getpgrp()))
        kill(0, SIGTSTP);
    else if (number != SIGTTIN && number != SIGTTOU)
        return;
    else
        timing->needs_terminal = !pass_terminal(getpgrp(), timing->group);
    kill(-timing->group, timing->needs_terminal ? SIGKILL : SIGCONT);
}

static bool reap(struct timing *timing)
{
    int status = 0;
    struct rusage usage;
    if (wait4(timing->group, &status, WNOHANG | WUNTRACED, &usage) <= 0)
        return false;
    if (WIFSTOPPED(status)) {
        handle_stop(timing, WSTOPSIG(status));
        return false;
    }
    timing->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    timing->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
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
                take(request, &watched[i].fd, i == OUTPUT, timing);
        bool stop = watched[SIGNALS].revents && children_take_signals();
        reaped = reaped || reap(timing);
        timing->timed_out = timing->timed_out || (deadline && now_ns() > deadline);
        if (!killed && (stop || timing->timed_out)) {
            kill(-timing->group, SIGKILL);
            killed = true;
        }
    }
    timing->ended = now_ns();
    if (pass_terminal(timing->group, getpgrp()) && timing->status == 128 + SIGINT)
        raise(SIGINT);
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
        {children_signals(), POLLIN, 0}, {output[0], POLLIN, 0}, {errors[0], POLLIN, 0}};
    if (error) {
        timing.status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
        snprintf(timing.errors, sizeof timing.errors, "%s: %s\n%s", request->command[0],
                 strerror(error),
                 error == ENOENT && strpbrk(request->command[0], " |;<>")
                     ? "To run a quoted command line, add --shell sh.\n"
                     : "");
    } else {
        watch(request, watched, &timing);
    }
    close(watched[OUTPUT].fd);
    close(watched[ERRORS].fd);
    lseek(scratch, 0, SEEK_SET);
    while (scratch >= 0)
        take(request, &scratch, false, &timing);
    return timing;
}

void launch_await_helpers(struct timing *timing)
{
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_CHILDREN, &before);
    if (timing->group > 0)
        children_reap(-timing->group, TIMEOUT_MS);
    getrusage(RUSAGE_CHILDREN, &after);
    timing->user += seconds_in(after.ru_utime) - seconds_in(before.ru_utime);
    timing->system += seconds_in(after.ru_stime) - seconds_in(before.ru_stime);
}
