/* The messages between a batch's server and the processes that it brings together. They travel as
 * packets on Unix sockets. docs/standbys.md follows one launch through them. */
#pragma once

#include "common/batch/attributes.h"
#include "common/batch/python.h"
#include "common/causes.h"

/* A standby keeps the numbers below this free for the launch's descriptors. */
enum { LOW_DESCRIPTORS = 256, MAX_DESCRIPTORS = 128, MAX_CARDS_NAMED = 16 };

enum message_kind {
    /* The upper bytes are the format. A peer of another build is not understood, and the launch
     * goes on by itself. */
    MESSAGE_ASK = 0x67660300, /* launch to server: `request` */
    MESSAGE_WAIT,             /* server to launch: for up to `number` ms */
    MESSAGE_MISS,             /* to launch: `cause`, `text`; `number`: fork a template first */
    /* Server to launch: `number` is the standby, and `facts` are its template's. To that standby:
     * with the launch's socket. */
    MESSAGE_OFFER,
    MESSAGE_JOB,     /* launch to standby: a struct job, with the descriptors */
    MESSAGE_STARTED, /* standby to launch: with a socket to the waiter; and to server */

    MESSAGE_TEMPLATE, /* template to server: `number` is its pid, new after each import */
    MESSAGE_READY,    /* the same: it can fork; `bytes` of the host's memory, and its `facts` */
    MESSAGE_BRANCH, /* new Python template to server, and back: its `facts`, and its parent's id */
    /* From a Python run or template, through the server, to the template whose id is `number`: with
     * a file of imports to add. If that template is gone, the sender gets the message back; a run's
     * goes to the first template for its `request`. */
    MESSAGE_IMPORTS,
    MESSAGE_FORK, /* server to template: with a socket for a standby with `request.python.start` */
    MESSAGE_WAITER,   /* waiter to server: `number` is its pid */
    MESSAGE_CARDS,    /* standby to server: `cards`, and `bytes` of the smallest */
    MESSAGE_PROCEED,  /* server to standby: `number` has proceed_flags */
    MESSAGE_PARKED,   /* standby to server: its pid, `bytes`, and the `cause` of a refusal */
    MESSAGE_MEASURED, /* the same: `context_bytes` */
    MESSAGE_UNFIT,    /* template or standby to server: `cause`, `text`; it ends */

    MESSAGE_PROXY, /* proxy to standby: it is ready; for Python, with the memory of its probation */
    MESSAGE_COMMIT, /* run to proxy: its probation is over; the answer is the socket's end */

    MESSAGE_RAN,     /* program to server: a first run, or any Python run, of `request` has ended */
    MESSAGE_HELD,    /* program to server, and back: standbys' `context_bytes` of cards[0] */
    MESSAGE_YIELD,   /* the same: answered once they have let go of it */
    MESSAGE_RELEASE, /* command to server: all of the memory is to go back */
    MESSAGE_USAGE /* command to server, and back: `bytes`, `context_bytes`, `number` of standbys */
};

enum proceed_flags {
    WITH_CONTEXT = 1,
    MEASURE_CONTEXT = 2,
    IS_AWAITED = 4, /* a launch is waiting, and takes the standby while its context is being made */
    COPY_PAGES = 8  /* the host has room for its own copy of the template's memory */
};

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

struct message {
    enum message_kind kind;
    int number;
    enum cause cause;
    int64_t bytes;
    int64_t context_bytes;
    uint64_t cards[MAX_CARDS_NAMED]; /* digests of their UUIDs, then 0 */
    struct request request;
    struct template_facts facts;
    char text[256];
};

bool packet_send(int socket, const void *bytes, size_t size, const int *descriptors, size_t count);

/* Gives its size, or 0 at the end or for one that does not fit. `count` is the room for
 * descriptors, and becomes their number. */
size_t packet_receive(int socket, void *bytes, size_t size, int *descriptors, size_t *count);

/* `descriptor` is -1, or NULL, for none. */
bool message_send(int socket, const struct message *message, int descriptor);
bool message_receive(int socket, struct message *message, int *descriptor);

bool message_say(int socket, enum message_kind kind, int number);
bool message_explain(int socket, enum message_kind kind, enum cause cause, const char *text);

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
