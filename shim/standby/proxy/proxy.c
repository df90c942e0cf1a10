/* The launched process, while a standby runs its job. It reports its signals to the waiter, and
 * stops and exits as the run does. While a Python run is on probation, it can take the job back. */
#include "shim/standby/proxy/notes.h"

#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_AGAIN_MS = 1000 };

static struct {
    int socket; /* to the waiter */
    int run;
    int waiter;
    int witnesses[WITNESS_COUNT];
    int sockets[WITNESS_COUNT]; /* to them, until the waiter has got these */
    bool is_on_probation;
    uint64_t had_signals; /* bit n-1 is signal n */
} proxy;

static void end_witnesses(const int witnesses[WITNESS_COUNT])
{
    for (int which = 0; which < WITNESS_COUNT; which++)
        if (witnesses[which] > 0)
            kill(witnesses[which], SIGKILL);
    for (int which = 0; which < WITNESS_COUNT; which++)
        if (witnesses[which] > 0)
            waitpid(witnesses[which], NULL, __WALL);
}

void proxy_prepare(void)
{
    uint64_t blocked = signals_set_mask(UINT64_MAX);
    for (int which = 0; which < WITNESS_COUNT; which++)
        proxy.witnesses[which] = witness_start(which, &proxy.sockets[which]);
    signals_set_mask(blocked);
}

static void close_sockets(void)
{
    for (int which = 0; which < WITNESS_COUNT; which++)
        close(proxy.sockets[which]);
}

void proxy_cancel(void)
{
    end_witnesses(proxy.witnesses);
    close_sockets();
}

/* Without witnesses, as after a failed fork, the run gets a signal for the group twice. */
static void introduce_witnesses(void)
{
    struct note note = {.kind = NOTE_WITNESSES};
    memcpy(note.witnesses, proxy.witnesses, sizeof note.witnesses);
    bool has_both = proxy.sockets[GROUP_WITNESS] >= 0 && proxy.sockets[CHILD_WITNESS] >= 0;
    packet_send(proxy.socket, &note, sizeof note, proxy.sockets, has_both ? WITNESS_COUNT : 0);
    close_sockets();
}

/* The waiter hears of the new ones first, or it would take the old ones' end for a supervisor's
 * SIGKILL. */
static void replace_witnesses(void)
{
    int old[WITNESS_COUNT];
    memcpy(old, proxy.witnesses, sizeof old);
    proxy_prepare();
    introduce_witnesses();
    end_witnesses(old);
}

static void hear_signal(struct signal_report signal)
{
    if (signal.number == PROXY_SIGNAL && signal.has_value) {
        if (getpgid(0) != getpid() &&
            (signal.value == LEADS_SESSION ? setsid() : setpgid(0, 0)) >= 0)
            replace_witnesses();
    } else if (signal.sender != proxy.waiter && signal.sender != proxy.witnesses[GROUP_WITNESS] &&
               signal.sender !=
                   proxy.witnesses[CHILD_WITNESS]) { /* a witness that stops causes SIGCHLD */
        proxy.had_signals |= signal_bit(signal.number);
        note_send(proxy.socket,
                  (struct note){signal.number == PROXY_SIGNAL ? NOTE_PARENT_DIED : NOTE_SIGNAL,
                                .signal = signal});
    }
}

static void raise_with_default_action(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
    signals_set_mask(~signal_bit(number));
    signals_set_mask(UINT64_MAX);
}

static void follow(struct note note)
{
    if (note.kind == NOTE_RENEW) {
        replace_witnesses();
    } else if (note.kind == NOTE_STOPPED) {
        if (process_is_stopped(proxy.run)) /* not continued since */
            raise_with_default_action(note.stop_signal);
        note_send(proxy.socket, note);
    } else {
        int status = note.end.status;
        if (!note.end.witnesses_stay)
            end_witnesses(proxy.witnesses);
        if (WIFSIGNALED(status)) {
            prctl(PR_SET_DUMPABLE, 0L); /* the run has written the core file */
            raise_with_default_action(WTERMSIG(status));
        }
        syscall(SYS_exit_group, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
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

/* From here on the job cannot come back, so the launch needs nothing of its own any more. */
static void leave_job_to_run(void)
{
    if (proxy.is_on_probation)
        probation_release_output();
    proxy.is_on_probation = false;
    close_launchs_descriptors();
    close(launch.socket);
    launch.socket = -1;
}

/* Makes this process a launch again. The run has had no effect, so each signal that it got is made
 * pending here, as if it had come before the program began. */
static void take_back(struct verdict *verdict, int signals)
{
    static const int HARMLESS[] = {SIGCHLD, SIGCONT, SIGWINCH, SIGURG, SIGTSTP, SIGTTIN, SIGTTOU};
    log_debug("the launch takes its job back: %s", verdict->detail);
    close(proxy.socket); /* the waiter then kills the run */
    close(signals);
    end_witnesses(proxy.witnesses);
    prctl(PR_SET_PDEATHSIG, (long)launch.job.parent_death_signal);
    syscall(SYS_rt_sigtimedwait, &(uint64_t){signal_bit(PROXY_SIGNAL)}, NULL, &(struct timespec){0},
            sizeof(uint64_t));
    for (size_t i = 0; i < COUNT_OF(HARMLESS); i++)
        proxy.had_signals &= ~signal_bit(HARMLESS[i]);
    verdict->had_signal = proxy.had_signals;
    for (uint64_t rest = proxy.had_signals; rest; rest &= rest - 1) {
        int number = __builtin_ctzll(rest) + 1;
        kill(getpid(), number == PROXY_SIGNAL ? launch.job.parent_death_signal : number);
    }
    signals_set_mask(launch.job.blocked);
}

static void begin(int waiter_socket, int run)
{
    signals_set_mask(UINT64_MAX);
    proxy.socket = waiter_socket;
    proxy.run = run;
    proxy.waiter = socket_peer(waiter_socket);
    proxy.is_on_probation = launch.is_python;
    proxy.had_signals = 0;
    log_debug("the standby %d runs the job, and this process is its proxy", run);
    introduce_witnesses();
    int memory = proxy.is_on_probation ? probation_create() : -1;
    prctl(PR_SET_PDEATHSIG, (long)PROXY_SIGNAL);
    message_send(launch.socket, &(struct message){.kind = MESSAGE_PROXY}, memory);
    close(memory);
    if (!proxy.is_on_probation)
        leave_job_to_run();
}

struct verdict proxy_run(int waiter_socket, int run)
{
    struct verdict verdict = {0};
    begin(waiter_socket, run);
    struct pollfd watched[] = {{waiter_socket, POLLIN, 0},
                               {signals_open(UINT64_MAX), POLLIN, 0},
                               {launch.socket, POLLIN, 0}};
    for (struct note note = {0};;) {
        int wait_ms = proxy.is_on_probation ? probation_ms_left() : LOOK_AGAIN_MS;
        bool is_quiet = poll(watched, COUNT_OF(watched), MIN(wait_ms, LOOK_AGAIN_MS)) == 0;
        if ((is_quiet || watched[1].revents) && process_is_stopped(proxy.waiter))
            kill(proxy.waiter, SIGCONT);
        for (struct signal_report signal; signal_read(watched[1].fd, &signal);)
            hear_signal(signal);
        /* Without its waiter the run's status is lost, so it must not go on. */
        if (watched[0].revents && !note_receive(waiter_socket, &note)) {
            kill(run, SIGKILL);
            note = (struct note){NOTE_ENDED, .end.status = SIGKILL};
        }
        bool has_ended = note.kind == NOTE_ENDED;
        if (proxy.is_on_probation) {
            /* A run that a signal has killed keeps its job. One that calls exit passes its
             * probation first, so an exit before that is our own code's, and the job comes back. */
            enum probation_state state =
                probation_judge(has_ended ? WIFEXITED(note.end.status) : !wait_ms, &verdict);
            if (state == PROBATION_FAILED) {
                take_back(&verdict, watched[1].fd);
                return verdict;
            }
            if (state == PROBATION_PASSED || has_ended)
                leave_job_to_run();
            watched[2].fd = watched[2].revents ? -1 : launch.socket;
        }
        if (watched[0].revents)
            follow(note);
    }
}
