/* Decides who gets a signal that the proxy or one of its witnesses has had.
 *
 *   Who has had it           | It was sent to                  | The waiter sends it to
 *   the proxy alone          | the launch's process ID         | the run
 *   and the group witness    | the launch's group              | nobody: the run has had it too
 *   and both witnesses       | the launch's tree               | the run and its descendants
 *   the witnesses alone      | the launch's children           | the run's descendants
 *   the proxy and the waiter | the job's name or user (pkill)  | nobody: the run has had it too
 *   the waiter alone         | the oldest so named (pkill -o)  | the run
 *
 * A process cannot join a group of another session. So a run may lead a group of its own, which its
 * parent knows nothing of, and that group then gets what is sent to the launch's. */
#include "shim/standby/proxy/notes.h"

#include "shim/core/state/log.h"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FLUSH_MS = 500,
    LIST_MS = 100, /* a sender takes no longer to go through a list of processes */
    FAMILY_NOTE_MS = 150,
    FORGET_MS = 1000, /* a witness's report that the proxy has not matched */
    LINGER_MS = 500,  /* a supervisor may kill the parent first, and fail if a child is gone */
    FAMILY_MS = 60000 /* it may also try SIGTERM on the children, wait, and try SIGKILL */
};

int relay_sockets[WITNESS_COUNT];
int relay_own_signals;

static struct {
    int run;
    int proxy;   /* 0 once it has gone */
    int session; /* that the standby was made in */
    int witnesses[WITNESS_COUNT];
    bool has_own_group;
    bool has_ended;
    bool is_reaped;
    bool is_supervised; /* someone has sent a signal, and may go on to the launch's children */
    bool has_stopped_family;
    bool has_signalled_family;
    bool has_lost_group_witness;
    int64_t heard_at;
    int64_t family_noted_at;
    struct tracked_signal {
        unsigned reports[WITNESS_COUNT];
        int64_t reached_waiter_at;
        bool awaits_proxy;   /* the waiter has had it, and the proxy has not reported it yet */
        int64_t withheld_at; /* it seemed to be for the group */
    } signals[NSIG];
} relay;

static bool has_passed(int milliseconds, int64_t since)
{
    return now_ns() - since > milliseconds * 1000000LL;
}

static void note_family(void)
{
    family_note(relay.is_reaped ? 0 : relay.run, !relay.has_ended && !relay.is_supervised);
    relay.family_noted_at = now_ns();
}

static bool has_own_group(void)
{
    return relay.has_own_group |= !relay.is_reaped && getpgid(relay.run) == relay.run;
}

static void signal_run(struct signal_report signal)
{
    siginfo_t queued = {.si_signo = signal.number, .si_code = SI_QUEUE};
    queued.si_pid = signal.sender;
    queued.si_uid = signal.user;
    queued.si_value.sival_ptr = (void *)signal.value;
    log_debug("signal %d from %d goes to the run %d", signal.number, signal.sender, relay.run);
    note_family();
    relay.is_supervised = true;
    if (signal.has_value)
        syscall(SYS_rt_sigqueueinfo, relay.run, signal.number, &queued);
    else
        kill(relay.run, signal.number);
}

static void signal_family(int number)
{
    note_family();
    relay.is_supervised = relay.has_signalled_family = true;
    relay.has_stopped_family = number == SIGSTOP;
    size_t count = family_signal(number);
    log_debug("signal %d goes to %zu descendants of the run %d", number, count, relay.run);
}

static void drop_witness(enum witness which)
{
    if (relay_sockets[which] >= 0) {
        if (process_is_stopped(relay.witnesses[which]))
            kill(relay.witnesses[which], SIGCONT);
        close(relay_sockets[which]);
    }
    relay_sockets[which] = -1;
}

static void drop_witnesses(void)
{
    drop_witness(GROUP_WITNESS);
    drop_witness(CHILD_WITNESS);
}

void relay_hear_own_signals(void)
{
    for (struct signal_report signal; signal_read(relay_own_signals, &signal);) {
        relay.heard_at = relay.signals[signal.number].reached_waiter_at = now_ns();
        relay.signals[signal.number].awaits_proxy = true;
    }
}

void relay_begin(int run)
{
    relay.run = run;
    /* The waiter gets these two for reasons of its own, and a second one does the run no harm. */
    relay_own_signals = signals_open(~(signal_bit(SIGCHLD) | signal_bit(SIGCONT)));
    relay.session = getsid(0);
    relay_sockets[GROUP_WITNESS] = relay_sockets[CHILD_WITNESS] = -1;
}

/* The run of a launch in another session has made a session of its own before it began. */
void relay_meet_proxy(int proxy)
{
    relay.proxy = proxy;
    relay_hear_own_signals(); /* these were for the standby */
    take_name_of(proxy);
    relay.has_own_group = getsid(proxy) != relay.session;
}

void relay_take_witnesses(const int pids[WITNESS_COUNT], const int sockets[WITNESS_COUNT])
{
    drop_witnesses();
    memcpy(relay.witnesses, pids, sizeof relay.witnesses);
    memcpy(relay_sockets, sockets, sizeof relay_sockets);
    memset(relay.signals, 0, sizeof relay.signals);
    relay.has_signalled_family = relay.has_lost_group_witness = false;
}

/* pkill, and whatever else goes through a list, comes to the other processes a moment later. */
static void await_senders_list(void)
{
    usleep(1000);
    relay_hear_own_signals();
}

static bool has_just_reached_waiter(int number)
{
    return !has_passed(LIST_MS, relay.signals[number].reached_waiter_at);
}

static void hear_child_witness(struct signal_report signal)
{
    struct tracked_signal *tracked = &relay.signals[signal.number];
    await_senders_list();
    if (has_just_reached_waiter(signal.number))
        return;
    signal_family(signal.number);
    /* A walk of the tree that began with the launch has only now come to this witness. */
    if (!has_passed(LIST_MS, tracked->withheld_at) && !tracked->reports[GROUP_WITNESS] &&
        !socket_await(relay_sockets[GROUP_WITNESS], 0) && !relay.is_reaped) {
        signal_run(signal);
        tracked->reports[CHILD_WITNESS]--;
    }
    tracked->withheld_at = 0;
}

/* Returns whether the witness has more to say before its answer to NOTE_FLUSH. */
static bool hear_one_note(enum witness which)
{
    struct note note;
    relay.heard_at = now_ns();
    if (!note_receive(relay_sockets[which], &note)) { /* only SIGKILL ends it unasked */
        drop_witness(which);
        relay.has_lost_group_witness |= which == GROUP_WITNESS;
        if (which == CHILD_WITNESS)
            signal_family(SIGKILL);
        return false;
    }
    if (note.kind != NOTE_SIGNAL)
        return false;
    if (note.signal.sender == getpid())
        return true;
    relay.signals[note.signal.number].reports[which]++;
    if (which == CHILD_WITNESS)
        hear_child_witness(note.signal);
    return true;
}

static void flush(enum witness which)
{
    if (relay_sockets[which] >= 0 && !process_is_stopped(relay.witnesses[which]) &&
        note_send(relay_sockets[which], (struct note){.kind = NOTE_FLUSH}))
        while (socket_await(relay_sockets[which], FLUSH_MS) && hear_one_note(which))
            continue;
}

void relay_hear_witness(enum witness which)
{
    if (relay_sockets[which] >= 0 && socket_await(relay_sockets[which], 0))
        hear_one_note(which);
}

/* The kernel merges pending signals of one number, unless they are real-time signals. So one report
 * of the proxy's may stand for several of a witness's. */
static bool take_report(int number, enum witness which)
{
    unsigned *reports = &relay.signals[number].reports[which];
    bool has_one = *reports;
    *reports = has_one && number >= PROXY_SIGNAL ? *reports - 1 : 0;
    return has_one;
}

void relay_hear_proxy(struct signal_report signal)
{
    await_senders_list();
    flush(GROUP_WITNESS);
    flush(CHILD_WITNESS);
    bool reached_group = take_report(signal.number, GROUP_WITNESS);
    bool reached_children = reached_group && take_report(signal.number, CHILD_WITNESS);
    bool reached_waiter = relay.signals[signal.number].awaits_proxy;
    relay.signals[signal.number].awaits_proxy = false;
    relay.is_supervised = true;
    note_family();
    if (signal.sender == relay.run || reached_waiter)
        return;
    if (reached_group && !reached_children && has_own_group())
        kill(-relay.run, signal.number);
    else if (!reached_group || reached_children ||
             (signal.number == SIGCONT && process_is_stopped(relay.run)))
        signal_run(signal);
    else
        relay.signals[signal.number].withheld_at = now_ns();
}

void relay_stop_run(void)
{
    bool is_for_group = process_is_stopped(relay.witnesses[GROUP_WITNESS]) &&
                        !process_is_stopped(relay.witnesses[CHILD_WITNESS]);
    kill(is_for_group && has_own_group() ? -relay.run : relay.run, SIGSTOP);
}

static void pass_on_waiters_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        if (relay.signals[number].awaits_proxy && !has_just_reached_waiter(number)) {
            relay.signals[number].awaits_proxy = false;
            /* SIGCONT discards a pending stop signal, so the proxy may have got this one and never
             * read it. Passing it on now would stop a run that has been continued. */
            if (number != SIGTSTP && number != SIGTTIN && number != SIGTTOU)
                signal_run((struct signal_report){.number = number});
        }
}

bool relay_look_around(void)
{
    if (has_passed(FAMILY_NOTE_MS, relay.family_noted_at))
        note_family();
    if (!relay.has_stopped_family && process_is_stopped(relay.witnesses[CHILD_WITNESS]))
        signal_family(SIGSTOP);
    if (process_is_stopped(relay.proxy)) {
        relay.heard_at = now_ns();
        return false;
    }
    pass_on_waiters_signals();
    if (process_is_stopped(relay.witnesses[GROUP_WITNESS]))
        kill(relay.witnesses[GROUP_WITNESS], SIGCONT);
    /* A program may make its group past the C library, as Go does. */
    if (!relay.has_own_group && has_own_group())
        proxy_ask_to_lead(relay.proxy,
                          getsid(relay.run) == relay.run ? LEADS_SESSION : LEADS_GROUP);
    if (relay.heard_at && has_passed(FORGET_MS, relay.heard_at)) {
        memset(relay.signals, 0, sizeof relay.signals);
        relay.heard_at = 0;
    }
    /* A supervisor that has signalled the launch's children waits until they are gone. */
    return has_passed(LIST_MS, relay.heard_at) &&
           (relay.has_lost_group_witness ||
            (relay.has_signalled_family && !relay.has_stopped_family && !family_signal(0)));
}

bool relay_end_run(int status)
{
    relay.has_ended = true;
    relay.is_supervised |= WIFSIGNALED(status);
    bool stay = relay.is_supervised || has_own_group();
    if (!stay)
        drop_witnesses();
    return stay;
}

void relay_reap_run(void)
{
    has_own_group();
    if (!relay.has_ended) {
        note_family();
        relay.is_supervised = true;
    }
    kill(relay.run, SIGKILL);
    waitpid(relay.run, NULL, 0);
    relay.has_ended = relay.is_reaped = true;
    relay.proxy = 0;
    take_title("gpufast-waiter"); /* pgrep must not find a job that has ended */
    memset(relay.signals, 0, sizeof relay.signals);
}

static bool has_group_left(void)
{
    return relay.has_own_group = relay.has_own_group && kill(-relay.run, 0) == 0;
}

static void pass_on_to_own_group(void)
{
    for (int number = 1; number < NSIG; number++)
        if (take_report(number, GROUP_WITNESS) && has_group_left()) {
            await_senders_list();
            flush(CHILD_WITNESS);
            if (!take_report(number, CHILD_WITNESS) && !has_just_reached_waiter(number))
                kill(-relay.run, number);
        }
    if (relay.has_lost_group_witness && has_group_left())
        kill(-relay.run, SIGKILL);
}

void relay_linger(void)
{
    enum { LOOK_AGAIN_MS = 20 };
    for (int64_t began = now_ns();;) {
        pass_on_to_own_group();
        bool is_sought =
            relay.is_supervised && relay_sockets[CHILD_WITNESS] >= 0 &&
            (!has_passed(LINGER_MS, began) || (!has_passed(FAMILY_MS, began) && family_signal(0)));
        if (!is_sought && !(relay_sockets[GROUP_WITNESS] >= 0 && has_group_left()))
            break;
        struct pollfd watched[] = {{relay_sockets[0], POLLIN, 0}, {relay_sockets[1], POLLIN, 0}};
        poll(watched, COUNT_OF(watched), LOOK_AGAIN_MS);
        relay_hear_witness(GROUP_WITNESS);
        relay_hear_witness(CHILD_WITNESS);
    }
    drop_witnesses();
}
