/* While a standby runs a job, the launch's parent knows only the launch's process ID. The processes
 * of this folder make what is done to that ID, to its process group and to its children reach the
 * run. They talk in notes, which are packets on Unix sockets.
 *
 *   proxy.c    the launched process: reports its signals, and stops and exits as the run does
 *   witness.c  its two children, which report their signals
 *   waiter.c   the run's parent, which hears all three, and has the job's name
 *   relay.c    in the waiter: decides who gets each signal
 *   family.c   in the waiter: the run's descendants */
#pragma once

#include "shim/standby/job.h"

/* A signal that glibc keeps for itself, so that no user sends it. The proxy gets it when its parent
 * dies, and with a `leadership` as its value when the run has made a group or a session. */
enum { PROXY_SIGNAL = 32 };

enum witness {
    GROUP_WITNESS, /* is in the launch's process group */
    CHILD_WITNESS, /* has a session of its own, so only a walk of the process tree finds it */
    WITNESS_COUNT
};

struct signal_report {
    int number;
    int sender;
    unsigned user;
    bool has_value; /* it came from sigqueue */
    uint64_t value;
};

struct note {
    enum note_kind {
        NOTE_MAY_START, /* waiter to standby: the waiter has left the launch's session */
        NOTE_WITNESSES, /* proxy to waiter, with their sockets. The first says that it is ready. */
        NOTE_SIGNAL,    /* proxy or witness to waiter */
        NOTE_PARENT_DIED, /* proxy to waiter */
        NOTE_STOPPED,     /* waiter to proxy, and back once the proxy has been continued */
        NOTE_ENDED,       /* waiter to proxy */
        NOTE_RENEW,       /* waiter to proxy: it is to replace its witnesses */
        NOTE_FLUSH        /* waiter to witness, and back once that has reported all its signals */
    } kind;
    union {
        int witnesses[WITNESS_COUNT]; /* their process IDs */
        struct signal_report signal;
        int stop_signal;
        struct {
            int status; /* as from waitpid */
            bool witnesses_stay;
        } end;
    };
};

static inline bool note_send(int socket, struct note note)
{
    return packet_send(socket, &note, sizeof note, NULL, 0);
}

static inline bool note_receive(int socket, struct note *note)
{
    return packet_receive(socket, note, sizeof *note, NULL, &(size_t){0}) == sizeof *note;
}

static inline uint64_t signal_bit(int number)
{
    return (uint64_t)1 << (number - 1);
}

/* Returns a descriptor for signal_read. These signals must be blocked. */
int signals_open(uint64_t which);

/* Takes one pending signal. Returns false if there is none. */
bool signal_read(int signals, struct signal_report *report);

/* In the proxy: forks a witness, and returns its process ID and the waiter's socket to it. Both are
 * -1 after a failure. */
int witness_start(enum witness which, int *socket);

/* Asks the proxy to lead a process group or a session. */
void proxy_ask_to_lead(int proxy, enum leadership what);

/* Adds the run's present descendants to the family. With `prunes` it forgets those that have left
 * the tree of a run that is alive, as daemons do. */
void family_note(int run, bool prunes);

/* Returns how many members are alive, and sends each of them the signal unless it is 0. */
size_t family_signal(int number);

/* For the waiter to poll: the witnesses' sockets, or -1, and its own signals. */
extern int relay_sockets[WITNESS_COUNT];
extern int relay_own_signals;

void relay_begin(int run);
void relay_meet_proxy(int proxy);
void relay_take_witnesses(const int pids[WITNESS_COUNT], const int sockets[WITNESS_COUNT]);
void relay_hear_own_signals(void);
void relay_hear_witness(enum witness which);
void relay_hear_proxy(struct signal_report signal);

/* The proxy has been stopped by SIGSTOP, which it cannot report. */
void relay_stop_run(void);

/* Does what no note announces. Returns true if the proxy is to replace its witnesses. */
bool relay_look_around(void);

/* The run has ended. Returns whether the witnesses are to outlive the proxy. */
bool relay_end_run(int status);

/* The proxy has gone: kills and reaps the run. Then relay_linger passes signals on to the run's
 * descendants, for as long as a supervisor may still look for them. */
void relay_reap_run(void);
void relay_linger(void);
