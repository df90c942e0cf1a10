/* The waiter is a standby's parent. It ends the standby for the server, and once that runs a job it
 * tells the proxy what waitpid says, and passes on what was done to the proxy from outside.
 *
 * It has a session of its own. With a parent in another group of the launch's session, the run
 * would keep the launch's group from being orphaned, and its end would send SIGHUP to stopped
 * neighbours. */
#include "shim/standby/job.h"

#include "shim/core/task.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENDED_FOR_SERVER = -1, LOOK_AGAIN_MS = 50 };

/* What renice, taskset, ionice and prlimit change. */
struct outside_settings {
    int priority;
    long io_priority;
    cpu_set_t processors[8];
    struct rlimit limits[RLIM_NLIMITS];
};

static struct {
    _Atomic int *proxy; /* shared with the standby: 0, its proxy's pid, or ENDED_FOR_SERVER */
    int pair[2];        /* the waiter's end, and the one that the proxy will have */
    int server;
    int children; /* a signalfd */
    int run;
    int anchor; /* a socket, or -1 */
    bool heard_proxy;
    bool has_ended;
    bool is_stopped;
    int unanswered_stops;
    struct outside_settings settings[2]; /* the proxy's, as they were and as they are */
} waiter;

static void read_settings(int pid, struct outside_settings *settings)
{
    settings->priority = getpriority(PRIO_PROCESS, (id_t)pid);
    settings->io_priority = syscall(SYS_ioprio_get, 1, pid);
    sched_getaffinity(pid, sizeof settings->processors, settings->processors);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        prlimit(pid, resource, NULL, &settings->limits[resource]);
}

/* Only what has changed in the proxy, since the run may have set its own. */
static void pass_settings_on(int proxy)
{
    struct outside_settings *old = &waiter.settings[0];
    struct outside_settings *now = &waiter.settings[1];
    read_settings(proxy, now);
    if (!process_is_alive(proxy))
        return;
    if (now->priority != old->priority)
        setpriority(PRIO_PROCESS, (id_t)waiter.run, now->priority);
    if (now->io_priority != old->io_priority)
        syscall(SYS_ioprio_set, 1, waiter.run, now->io_priority);
    if (memcmp(now->processors, old->processors, sizeof now->processors) != 0)
        sched_setaffinity(waiter.run, sizeof now->processors, now->processors);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        if (memcmp(&now->limits[resource], &old->limits[resource], sizeof(struct rlimit)) != 0)
            prlimit(waiter.run, resource, &now->limits[resource], NULL);
    *old = *now;
}

/* A proxy cannot catch SIGSTOP. It may also have stopped to follow a run that has gone on. */
static void match_stops(int proxy)
{
    if (!waiter.is_stopped && process_is_stopped(proxy) && !socket_await(waiter.pair[0], 0))
        waiter.unanswered_stops ? kill(proxy, SIGCONT)
                                : kill(waiter.anchor < 0 ? waiter.run : -waiter.run, SIGSTOP);
}

static _Noreturn void leave(void)
{
    kill(waiter.run, SIGKILL);
    waitpid(waiter.run, NULL, 0);
    if (waiter.anchor >= 0)
        close(waiter.server); /* the run is over, however long its children live */
    anchor_await(waiter.anchor, waiter.run);
    for (;;)
        syscall(SYS_exit_group, 0);
}

/* The run stays a zombie while the proxy lives, so that no signal for it can reach a stranger. */
static void hear_of_run(void)
{
    siginfo_t info = {0};
    (void)!read(waiter.children, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo));
    while (waitid(P_PID, (id_t)waiter.run, &info, WSTOPPED | WCONTINUED | WNOHANG) == 0 &&
           info.si_pid) {
        waiter.is_stopped = info.si_code == CLD_STOPPED;
        if (waiter.is_stopped && *waiter.proxy > 0)
            waiter.unanswered_stops +=
                message_say(waiter.pair[0], MESSAGE_STATUS, W_STOPCODE(info.si_status));
        info.si_pid = 0;
    }
    if (waiter.has_ended ||
        waitid(P_PID, (id_t)waiter.run, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || !info.si_pid)
        return;
    waiter.has_ended = true;
    if (!message_say(waiter.pair[0], MESSAGE_STATUS,
                     info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status))
        leave();
}

static void *wait_for_run(void *unused);

/* PR_SET_PDEATHSIG fires when the parent thread ends, so another thread carries on. */
static void imitate_parents_death(void)
{
    if (thread_start(&(pthread_t){0}, wait_for_run, NULL))
        syscall(SYS_exit, 0);
}

static void hear_proxy(void)
{
    struct message message;
    if (!message_receive(waiter.pair[0], &message, waiter.heard_proxy ? NULL : &waiter.anchor))
        leave();
    if (message.kind == MESSAGE_PARENT_DIED)
        imitate_parents_death();
    else if (waiter.heard_proxy)
        waiter.unanswered_stops -= waiter.unanswered_stops > 0;
    else
        read_settings(*waiter.proxy, &waiter.settings[0]);
    waiter.heard_proxy = true;
}

static void hear_server(void)
{
    if (atomic_compare_exchange_strong(waiter.proxy, &(int){0}, ENDED_FOR_SERVER))
        leave();
    /* It may be stopped, between its claim and a launch that has given up. */
    if (!waiter.heard_proxy)
        kill(waiter.run, SIGCONT);
    waiter.server = -1;
}

static void *wait_for_run(void *unused)
{
    for (;;) {
        struct pollfd watched[] = {{waiter.children, POLLIN, 0},
                                   {waiter.pair[0], POLLIN, 0},
                                   {waiter.server, POLLRDHUP, 0}};
        int count = poll(watched, COUNT_OF(watched), waiter.heard_proxy ? LOOK_AGAIN_MS : -1);
        if (watched[0].revents)
            hear_of_run();
        if (watched[1].revents)
            hear_proxy();
        if (watched[2].revents)
            hear_server();
        if (waiter.heard_proxy && (count == 0 || (watched[0].revents && !waiter.has_ended)))
            match_stops(*waiter.proxy);
        if (waiter.heard_proxy && count == 0 && !waiter.has_ended)
            pass_settings_on(*waiter.proxy);
    }
    return unused;
}

void waiter_start(int server)
{
    struct sigaction inherited; /* if it is ignored, the kernel keeps no status */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    waiter.server = server;
    waiter.anchor = -1;
    waiter.proxy =
        mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (waiter.proxy == MAP_FAILED ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, waiter.pair) != 0 ||
        (waiter.run = libc_fork()) < 0)
        standby_quit(CAUSE_HOST_FULL, NULL);
    if (waiter.run == 0) {
        struct message go_on;
        sigaction(SIGCHLD, &inherited, NULL);
        close(waiter.pair[0]);
        waiter.pair[1] = fcntl(waiter.pair[1], F_DUPFD_CLOEXEC, LOW_DESCRIPTORS);
        if (!message_await(waiter.pair[1], -1, &go_on, NULL))
            standby_quit(CAUSE_NONE, NULL);
        return;
    }
    sigset_t child = signal_set_of(SIGCHLD);
    waiter.children = signalfd(-1, &child, SFD_NONBLOCK);
    close(waiter.pair[1]);
    setsid();
    take_title("gpufast-waiter");
    (void)!chdir("/");
    message_say(server, MESSAGE_WAITER, getpid());
    message_say(waiter.pair[0], MESSAGE_WAITER, 0);
    wait_for_run(NULL);
}

int waiter_claim(int proxy)
{
    bool claimed = atomic_compare_exchange_strong(waiter.proxy, &(int){0}, proxy);
    munmap(waiter.proxy, sizeof(int));
    return claimed ? waiter.pair[1] : -1;
}

bool waiter_is_gone(void)
{
    return socket_await(waiter.pair[1], 0);
}
