/* The launched process, while a standby runs its job. It passes signals on, and stops and ends as
 * the run does. While a Python run is on probation, it can still take the job back. */
#include "shim/standby/job.h"

#include "shim/core/orphan.h"
#include "shim/core/state/signals.h"

#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc keeps this signal for itself, so no user sends it. */
enum { PARENT_DIED = 32, LOOK_AGAIN_MS = 1000 };

static struct {
    int socket;
    int run;
    int waiter;
    int anchor; /* its pid if the run has a session of its own, or else 0 */
    bool is_on_probation;
    uint64_t passed_on; /* the signals that have come meanwhile */
    /* The run is in this process group, so it has had every signal for the group, and must not get
     * it twice. The twin is a child that only collects signals: one that it has had too was for the
     * group. */
    int twin;
    uint64_t twin_had;
    _Alignas(16) char twin_stack[4096];
} proxy;

static int collect_signals(void *parent)
{
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    while (syscall(SYS_getppid) == (long)parent)
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
    return 0;
}

static void start_twin(void)
{
    proxy.twin = libc_clone(collect_signals, proxy.twin_stack + sizeof proxy.twin_stack,
                            CLONE_VM | CLONE_FILES | CLONE_FS, (void *)(long)getpid());
}

static void end_child(int child)
{
    if (child > 0 && kill(child, SIGKILL) == 0)
        waitpid(child, NULL, __WALL);
}

/* It never takes a signal, so a new twin replaces one that has any. */
static bool was_for_group(unsigned number)
{
    uint64_t bit = (uint64_t)1 << (number - 1);
    if (!(proxy.twin_had & bit)) {
        usleep(1000); /* pkill comes to the twin a moment later */
        process_file(proxy.twin, "status", launch.status, sizeof launch.status);
        uint64_t pending = strtoull(status_value("ShdPnd"), NULL, 16);
        if (pending || !process_is_alive(proxy.twin)) {
            int old = proxy.twin;
            start_twin();
            end_child(old);
        }
        proxy.twin_had |= pending;
    }
    bool had = proxy.twin_had & bit;
    proxy.twin_had &= ~bit;
    return had;
}

static void pass_on(const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    proxy.passed_on |= (uint64_t)1 << (number - 1);
    if (number == PARENT_DIED) {
        message_say(proxy.socket, MESSAGE_PARENT_DIED, 0);
        return;
    }
    /* A run that has left the group would still be in it if it had been its leader. */
    bool has_own_group = getpgid(proxy.run) == proxy.run && getpgid(0) == getpid();
    bool is_for_group = was_for_group(info->ssi_signo);
    if ((is_for_group && !has_own_group && !proxy.anchor) || (int)info->ssi_pid == proxy.waiter ||
        (int)info->ssi_pid == proxy.run)
        return;
    if (proxy.anchor &&
        (is_for_group || number == SIGCONT)) { /* the waiter stops the whole group */
        kill(-proxy.run, number);
        return;
    }
    siginfo_t queued = {.si_signo = number, .si_code = SI_QUEUE};
    queued.si_pid = (pid_t)info->ssi_pid;
    queued.si_uid = info->ssi_uid;
    queued.si_value.sival_ptr = (void *)info->ssi_ptr;
    if (info->ssi_code == SI_QUEUE)
        syscall(SYS_rt_sigqueueinfo, proxy.run, number, &queued);
    else
        kill(proxy.run, number);
}

static void raise_with_default_action(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
    signals_set_mask(~((uint64_t)1 << (number - 1)));
    signals_set_mask(UINT64_MAX);
}

static void follow(int status)
{
    if (WIFSTOPPED(status)) {
        if (process_is_stopped(proxy.run)) /* not continued since */
            raise_with_default_action(WSTOPSIG(status));
        message_say(proxy.socket, MESSAGE_PROXY, 0);
        return;
    }
    end_child(proxy.twin);
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0L); /* the run has written the core file */
        raise_with_default_action(WTERMSIG(status));
    }
    syscall(SYS_exit_group, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/* A reader must see the end when the run closes a pipe. Closing /dev/null would drop the lock of
 * served_announce. */
static void close_launchs_descriptors(void)
{
    struct stat null = {0};
    stat("/dev/null", &null);
    for (size_t i = 0; i < launch.job.descriptor_count; i++) {
        struct stat status;
        if (fstat(launch.job.descriptors[i], &status) != 0 || status.st_ino != null.st_ino ||
            status.st_dev != null.st_dev)
            close(launch.job.descriptors[i]);
    }
}

static void let_go(void)
{
    if (proxy.is_on_probation)
        probation_release_output();
    proxy.is_on_probation = false;
    close_launchs_descriptors();
    close(launch.socket);
    launch.socket = -1;
}

/* The run had no effect, so a signal that it got may as well have come at the launch's start. */
static void take_back(struct verdict *verdict, int signals)
{
    static const int HARMLESS[] = {SIGCHLD, SIGCONT, SIGWINCH, SIGURG, SIGTSTP, SIGTTIN, SIGTTOU};
    close(proxy.socket); /* the waiter then kills the run */
    close(signals);
    end_child(proxy.twin);
    end_child(proxy.anchor);
    prctl(PR_SET_PDEATHSIG, (long)launch.job.parent_death_signal);
    syscall(SYS_rt_sigtimedwait, &(uint64_t){(uint64_t)1 << (PARENT_DIED - 1)}, NULL,
            &(struct timespec){0}, sizeof(uint64_t));
    for (size_t i = 0; i < COUNT_OF(HARMLESS); i++)
        proxy.passed_on &= ~((uint64_t)1 << (HARMLESS[i] - 1));
    verdict->had_signal = proxy.passed_on;
    for (uint64_t rest = proxy.passed_on; rest; rest &= rest - 1) {
        int number = __builtin_ctzll(rest) + 1;
        kill(getpid(), number == PARENT_DIED ? launch.job.parent_death_signal : number);
    }
    signals_set_mask(launch.job.blocked);
}

static void begin(int waiter_socket, int run)
{
    signals_set_mask(UINT64_MAX);
    proxy.socket = waiter_socket;
    proxy.run = run;
    proxy.waiter = socket_peer(waiter_socket);
    proxy.anchor = 0;
    proxy.passed_on = 0;
    proxy.is_on_probation = launch.is_python;
    int anchor = getsid(run) == run ? anchor_start(run, waiter_socket, &proxy.anchor) : -1;
    int memory = proxy.is_on_probation ? probation_create() : -1;
    start_twin();
    prctl(PR_SET_PDEATHSIG, (long)PARENT_DIED);
    message_send(waiter_socket, &(struct message){.kind = MESSAGE_PROXY}, anchor);
    message_send(launch.socket, &(struct message){.kind = MESSAGE_PROXY}, memory);
    close(anchor);
    close(memory);
    if (!proxy.is_on_probation)
        let_go();
}

struct verdict proxy_run(int waiter_socket, int run)
{
    static struct message message;
    struct verdict verdict = {0};
    sigset_t all;
    memset(&all, 0xff, sizeof all);
    begin(waiter_socket, run);
    struct pollfd watched[] = {{waiter_socket, POLLIN, 0},
                               {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0},
                               {launch.socket, POLLIN, 0}};
    for (;;) {
        int wait_ms = proxy.is_on_probation ? probation_ms_left() : LOOK_AGAIN_MS;
        bool is_quiet = poll(watched, COUNT_OF(watched), MIN(wait_ms, LOOK_AGAIN_MS)) == 0;
        if (is_quiet && process_is_stopped(proxy.waiter))
            kill(proxy.waiter, SIGCONT);
        for (struct signalfd_siginfo info; read(watched[1].fd, &info, sizeof info) > 0;)
            pass_on(&info);
        proxy.twin_had = 0;
        /* Without its waiter the run's status is lost, so it must not go on. */
        if (watched[0].revents && !message_receive(waiter_socket, &message, NULL)) {
            kill(run, SIGKILL);
            message.number = SIGKILL;
        }
        bool has_ended = watched[0].revents && !WIFSTOPPED(message.number);
        if (proxy.is_on_probation) {
            /* A run that a signal has killed keeps its job. One that exits by itself has passed
             * first, unless our own code has ended it. */
            enum probation_state state =
                probation_judge(has_ended ? WIFEXITED(message.number) : !wait_ms, &verdict);
            if (state == PROBATION_FAILED) {
                take_back(&verdict, watched[1].fd);
                return verdict;
            }
            if (state == PROBATION_PASSED || has_ended)
                let_go();
            watched[2].fd = watched[2].revents ? -1 : launch.socket;
        }
        if (watched[0].revents)
            follow(message.number);
    }
}
