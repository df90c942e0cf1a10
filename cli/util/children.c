#include "cli/util/children.h"

#include "common/system/processes.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    int signals; /* a signalfd */
    int interrupted;
} children = {.signals = -1};

sigset_t ending_signals(void)
{
    static const int OTHERS[] = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        sigdelset(&set, OTHERS[i]);
    struct sigaction action;
    /* A shell script starts its background jobs with SIGINT ignored, and may still send it. */
    for (int number = 1; number < NSIG; number++)
        if (number != SIGINT && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler == SIG_IGN)
            sigdelset(&set, number);
    return set;
}

void end_like(int status)
{
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    sigset_t set = signal_set_of(WTERMSIG(status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* its core file must not replace the other's */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(WTERMSIG(status));
    exit(128 + WTERMSIG(status)); /* PID 1 survives its own signals */
}

static _Noreturn void stand_by(pid_t worker, const sigset_t *set)
{
    int status = 0;
    siginfo_t info;
    /* What the terminal sends has reached the whole process group. */
    while (waitpid(worker, &status, WNOHANG) == 0)
        if (sigwaitinfo(set, &info) > 0 && info.si_signo != SIGCHLD &&
            (info.si_code != SI_KERNEL || info.si_signo == SIGHUP))
            kill(worker, info.si_signo);
    end_like(status);
}

void children_adopt(void)
{
    sigset_t set = ending_signals();
    sigaddset(&set, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    fflush(NULL);
    pid_t worker = fork();
    if (worker > 0)
        stand_by(worker, &set);
    children.signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    if (worker < 0 || children.signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        prctl(PR_SET_PDEATHSIG, SIGTERM) != 0)
        quit(STATUS_FAULT, "cannot watch over processes: %s", strerror(errno));
}

int children_signals(void)
{
    return children.signals;
}

bool children_take_signals(void)
{
    bool stop = false;
    struct signalfd_siginfo info;
    while (read(children.signals, &info, sizeof info) > 0)
        if (info.ssi_signo != SIGCHLD) {
            children.interrupted = (int)info.ssi_signo;
            stop = true;
        }
    return stop;
}

int children_interrupted(void)
{
    children_take_signals();
    return children.interrupted;
}

bool children_reap(int which, int milliseconds)
{
    int64_t deadline = now_ns() + milliseconds * 1000000LL;
    for (pid_t reaped = 0; (reaped = waitpid(which, NULL, WNOHANG)) >= 0;) {
        if (reaped)
            continue;
        if (now_ns() > deadline)
            return false;
        poll(&(struct pollfd){children.signals, POLLIN, 0}, 1, 10);
        children_take_signals();
    }
    return true;
}

static bool signal_child(const struct process *process, void *number)
{
    if (process->parent == getpid())
        kill(process->pid, *(int *)number);
    return false;
}

/* Each round's orphans become children, for the next. One that cannot be killed is given up. */
void children_end_all(void)
{
    enum { ROUND_MS = 100, POLITE_ROUNDS = 30, ROUNDS = 100 };
    for (int round = 0; round < ROUNDS && !children_reap(-1, round ? ROUND_MS : 0); round++) {
        int number = round < POLITE_ROUNDS ? SIGTERM : SIGKILL;
        processes_find(signal_child, &number);
    }
}
