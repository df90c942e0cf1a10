/* The messages between a batch's server and the processes that it brings together. They travel as
 * packets on Unix sockets. docs/architecture.md follows one launch through them. */
#pragma once

#include "common/batch/attributes.h"
#include "common/batch/python.h"
#include "common/causes.h"

/* A standby keeps the numbers below this free for the launch's descriptors. */
enum { LOW_DESCRIPTORS = 256, MAX_DESCRIPTORS = 128, MAX_CARDS_NAMED = 16, DETAIL_SIZE = 256 };

/* How long a launch would rather wait than start by itself. */
enum will_wait {
    TAKES_ONLY_PARKED,
    AWAITS_STARTING, /* it has little work that a context could overlap */
    AWAITS_FORK      /* it has none, or is a Python script */
};

/* The digests only choose the template. Its standby compares the attributes themselves. */
struct request {
    uint64_t program; /* its profile's hash */
    uint64_t digests[EQUAL_COUNT];
    uint64_t card_choice;
    enum will_wait will_wait;
    bool asks_free_memory;
    bool is_python;
    struct python_request python;
};

/* Why a launch was not served, or why a template or a standby has given up. */
struct reason {
    enum cause cause;
    char detail[DETAIL_SIZE];
};

/* The cards on which a standby wants contexts. */
struct wanted_cards {
    uint64_t ids[MAX_CARDS_NAMED]; /* digests of their UUIDs, then 0 */
    int64_t smallest_bytes;        /* 0 if it will make no context */
};

/* What the server lets that standby do before it parks. */
struct permission {
    bool makes_contexts;
    bool measures_context;
    bool parks_at_once; /* a launch is waiting, and takes it while its contexts are being made */
    bool copies_pages;  /* the host has room for its own copy of the template's memory */
};

/* A standby waits for a job, for the first time or after it has refused one. */
struct parking {
    int64_t host_bytes; /* that it does not share with its template */
    struct reason refusal;
};

/* What templates and standbys hold. */
struct holdings {
    int standbys;
    int64_t host_bytes;
    int64_t card_bytes;
    bool is_importing; /* a Python template */
};

/* Each kind, with its sender and receiver, and the member of struct message that it uses. */
/* clang-format off */
#define MESSAGE_KINDS(X) \
    /* One launch. */ \
    X(ASK)       /* launch to server: `request` */ \
    X(WAIT)      /* server to launch: `wait_ms` */ \
    X(MISS)      /* server or standby to launch: `miss`; it is to run the job itself */ \
    X(OFFER)     /* server to launch: `offer` */ \
    X(LAUNCH)    /* server to that standby: with the launch's socket */ \
    X(JOB)       /* launch to standby: a struct job in place of a message, with the descriptors */ \
    X(STARTED)   /* standby to launch, with a socket to the waiter; and to server */ \
    X(PROXY)     /* launch to standby: it is a proxy; for Python, with the probation's memory */ \
    X(COMMIT)    /* run to proxy: its probation is over; the proxy prints what is held, then closes */ \
    /* A template. */ \
    X(TEMPLATE)  /* to server: `template_pid`, which is new after each import */ \
    X(READY)     /* to server: `ready`; it can fork */ \
    X(BRANCH)    /* a new Python template to server, and back: `branch` */ \
    X(IMPORTS)   /* run or template, through the server, to template: `imports`, with a file */ \
    X(FORK)      /* from server: `start`, with a socket for the new standby */ \
    X(UNFIT)     /* template or standby to server: `reason`; it exits */ \
    /* A standby. */ \
    X(WAITER)    /* its waiter to server: `pids` */ \
    X(CARDS)     /* to server: `cards` */ \
    X(PROCEED)   /* from server: `permission` */ \
    X(PARKED)    /* to server: `parking` */ \
    X(MEASURED)  /* to server: `context_bytes` */ \
    /* Any program or command of the batch, to server. */ \
    X(RAN)       /* `request`: a first run, or any Python run, has ended */ \
    X(HELD)      /* `card_id`: how much of it do standbys hold? */ \
    X(YIELD)     /* `card_id`: standbys are to leave it; answered once they have */ \
    X(RELEASE)   /* all templates and standbys are to exit; answered once they have */ \
    X(USAGE)     /* `program`: what is held for it? */ \
    X(HOLDINGS)  /* the answer to those four: `holdings` */
/* clang-format on */

enum message_kind {
    /* The upper bytes are the format. A peer of another build is not understood, and the launch
     * goes on by itself. */
    MESSAGE_NONE = 0x67660400,
#define ENUMERATE(name) MESSAGE_##name,
    MESSAGE_KINDS(ENUMERATE)
#undef ENUMERATE
};

struct message {
    enum message_kind kind;
    union {
        struct request request;
        int wait_ms;
        struct {
            struct reason reason;
            bool forks_template; /* before it runs the job */
        } miss;
        struct {
            int standby_pid;
            int template_id;
            enum cause why_no_better; /* why it is not from a template with more modules */
        } offer;
        int template_pid;
        struct {
            int64_t host_bytes;
            struct template_facts facts;
        } ready;
        struct {
            int parent_id;
            int id;
        } branch;
        /* The addressee may have exited. The server then returns a template's message to it, so
         * that it forgets that branch, and gives a run's to the template that the others were
         * forked from. */
        struct {
            int addressee_id;
            struct request request;
        } imports;
        struct start_wish start;
        struct reason reason;
        struct {
            int waiter;
            int standby;
        } pids;
        struct wanted_cards cards;
        struct permission permission;
        struct parking parking;
        int64_t context_bytes;
        uint64_t card_id; /* 0: all cards */
        uint64_t program; /* its profile's hash, or 0 for all */
        struct holdings holdings;
    };
};

/* `detail` may be NULL, and is cut to fit. */
struct reason reason_of(enum cause cause, const char *detail);

bool packet_send(int socket, const void *bytes, size_t size, const int *descriptors, size_t count);

/* Gives its size, or 0 at the end or for one that does not fit. `count` is the room for
 * descriptors, and becomes their number. */
size_t packet_receive(int socket, void *bytes, size_t size, int *descriptors, size_t *count);

/* `descriptor` is -1, or NULL, for none. */
bool message_send(int socket, const struct message *message, int descriptor);
bool message_receive(int socket, struct message *message, int *descriptor);

/* Sends a message that has nothing but its kind. */
bool message_say(int socket, enum message_kind kind);

/* Whether a packet, or the end, has come within that time; -1 is no limit. */
bool socket_await(int socket, int milliseconds);

/* message_receive, after waiting up to that time. */
bool message_await(int socket, int milliseconds, struct message *message, int *descriptor);

/* The pid of a peer of this user, or else 0. */
int socket_peer(int socket);

/* A socket to this batch's server, or -1 where there is none. */
int batch_connect(void);

/* socket_await for such a socket. It gives up at once if the server has been stopped. */
bool batch_await(int socket, int milliseconds);

/* Sends one message, and replaces it with the answer. Gives false if none has come in time. */
bool batch_request(struct message *message, int milliseconds);

const char *equal_attribute_name(int attribute);
