/* The waiter is a standby's parent. While the standby waits, it kills that when the server asks.
 * Once the standby runs a job, it tells the proxy what waitpid says, and passes on to the run what
 * is done to the proxy from outside. It then has the job's name, so that it gets the signals that
 * are sent by name, and can tell that the run has had them too.
 *
 * It has a session of its own. With a parent in another group of the launch's session, the run
 * would keep the launch's group from being orphaned, and its end would send SIGHUP to stopped
 * neighbours. */
#include "shim/standby/proxy/notes.h"

#include "shim/core/task.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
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
    int children; /* a signalfd for SIGCHLD */
    int run;
    bool heard_proxy;
    bool awaits_witnesses;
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

/* Stops the run if the proxy has got SIGSTOP, which it cannot report. If the proxy has stopped only
 * to follow a run that has since been continued, it is continued too. */
static void match_stops(int proxy)
{
    if (waiter.is_stopped || !process_is_stopped(proxy) || socket_await(waiter.pair[0], 0))
        return;
    if (waiter.unanswered_stops)
        kill(proxy, SIGCONT);
    else
        relay_stop_run();
}

static _Noreturn void leave(void)
{
    relay_reap_run();
    close(waiter.server); /* the run is over, however long its children live */
    relay_linger();
    for (;;)
        syscall(SYS_exit_group, 0);
}

/* The run stays a zombie while the proxy lives, so that no signal for it can reach a stranger. */
static void hear_of_run(void)
{
    siginfo_t info = {0};
    signal_read(waiter.children, &(struct signal_report){0});
    while (waitid(P_PID, (id_t)waiter.run, &info, WSTOPPED | WCONTINUED | WNOHANG) == 0 &&
           info.si_pid) {
        waiter.is_stopped = info.si_code == CLD_STOPPED;
        if (waiter.is_stopped && *waiter.proxy > 0)
            waiter.unanswered_stops += note_send(
                waiter.pair[0], (struct note){NOTE_STOPPED, .stop_signal = info.si_status});
        info.si_pid = 0;
    }
    if (waiter.has_ended ||
        waitid(P_PID, (id_t)waiter.run, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || !info.si_pid)
        return;
    waiter.has_ended = true;
    waiter.is_stopped = false; /* waitid reports no continuing for a run that has ended */
    int status = info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
    if (!note_send(waiter.pair[0],
                   (struct note){NOTE_ENDED, .end = {status, relay_end_run(status)}}))
        leave();
}

static void *wait_for_run(void *unused);

/* The launch's parent has died, so the run must get its PR_SET_PDEATHSIG signal. The kernel sends
 * that when the parent thread exits, so this thread exits and a new one does the waiter's work. */
static void imitate_parents_death(void)
{
    if (thread_start(&(pthread_t){0}, wait_for_run, NULL))
        syscall(SYS_exit, 0);
}

static void hear_proxy(void)
{
    struct note note;
    int sockets[WITNESS_COUNT] = {-1, -1};
    if (packet_receive(waiter.pair[0], &note, sizeof note, sockets, &(size_t){WITNESS_COUNT}) !=
        sizeof note)
        leave();
    if (!waiter.heard_proxy) {
        read_settings(*waiter.proxy, &waiter.settings[0]);
        relay_meet_proxy(*waiter.proxy);
    }
    waiter.heard_proxy = true;
    if (note.kind == NOTE_WITNESSES) {
        relay_take_witnesses(note.witnesses, sockets);
        waiter.awaits_witnesses = false;
    } else if (note.kind == NOTE_SIGNAL) {
        relay_hear_proxy(note.signal);
    } else if (note.kind == NOTE_PARENT_DIED) {
        imitate_parents_death();
    } else {
        waiter.unanswered_stops -= waiter.unanswered_stops > 0;
    }
}

static void hear_server(void)
{
    if (atomic_compare_exchange_strong(waiter.proxy, &(int){0}, ENDED_FOR_SERVER))
        leave();
    /* The standby has accepted a job, so it is not ours to kill. But its launch may have given up
     * because the standby is stopped, and only a running one can notice that and exit. */
    if (!waiter.heard_proxy)
        kill(waiter.run, SIGCONT);
    waiter.server = -1;
}

static void *wait_for_run(void *unused)
{
    for (;;) {
        struct pollfd watched[] = {{waiter.children, POLLIN, 0},
                                   {waiter.pair[0], POLLIN, 0},
                                   {waiter.server, POLLRDHUP, 0},
                                   {relay_sockets[GROUP_WITNESS], POLLIN, 0},
                                   {relay_sockets[CHILD_WITNESS], POLLIN, 0},
                                   {relay_own_signals, POLLIN, 0}};
        int count = poll(watched, COUNT_OF(watched), waiter.heard_proxy ? LOOK_AGAIN_MS : -1);
        if (watched[0].revents)
            hear_of_run();
        if (watched[3 + WITNESS_COUNT].revents)
            relay_hear_own_signals();
        if (watched[1].revents)
            hear_proxy();
        if (watched[2].revents)
            hear_server();
        /* The proxy's notes come first: one may say that it has killed these witnesses itself. */
        for (int which = 0; which < WITNESS_COUNT; which++)
            if (watched[3 + which].revents && !socket_await(waiter.pair[0], 0))
                relay_hear_witness(which);
        if (waiter.heard_proxy && (count == 0 || (watched[0].revents && !waiter.has_ended)))
            match_stops(*waiter.proxy);
        if (!waiter.heard_proxy || count != 0 || waiter.has_ended)
            continue;
        pass_settings_on(*waiter.proxy);
        if (relay_look_around() && !waiter.awaits_witnesses)
            waiter.awaits_witnesses = note_send(waiter.pair[0], (struct note){.kind = NOTE_RENEW});
    }
    return unused;
}

void waiter_start(int server)
{
    struct sigaction inherited; /* if it is ignored, the kernel keeps no status */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    waiter.server = server;
    waiter.proxy =
        mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (waiter.proxy == MAP_FAILED ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, waiter.pair) != 0 ||
        (waiter.run = libc_fork()) < 0)
        standby_quit(CAUSE_HOST_FULL, NULL);
    if (waiter.run == 0) {
        sigaction(SIGCHLD, &inherited, NULL);
        close(waiter.pair[0]);
        waiter.pair[1] = fcntl(waiter.pair[1], F_DUPFD_CLOEXEC, LOW_DESCRIPTORS);
        if (!socket_await(waiter.pair[1], -1) || !note_receive(waiter.pair[1], &(struct note){0}))
            standby_quit(CAUSE_NONE, NULL);
        return;
    }
    waiter.children = signals_open(signal_bit(SIGCHLD));
    relay_begin(waiter.run);
    close(waiter.pair[1]);
    setsid();
    take_title("gpufast-waiter");
    (void)!chdir("/");
    message_send(server, &(struct message){MESSAGE_WAITER, .pids = {getpid(), waiter.run}}, -1);
    note_send(waiter.pair[0], (struct note){.kind = NOTE_MAY_START});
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
