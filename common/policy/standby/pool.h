/* The pool decides which launches get a template and standbys, and when those start and exit. It
 * does no input or output: events and the time go in, and actions come out, which
 * cli/batch/server.c carries out. events.c has the events, tending.c and python.c the decisions.
 *
 * The driver holds a lock that all processes share while it makes a context, so a standby that is
 * never used slows every job. Standbys are therefore made only for a program that is repeated. */
#pragma once

#include "common/batch/protocol.h"

enum {
    MAX_SERIES = 256,
    MAX_TEMPLATES = 64,
    MAX_STANDBYS = 384,
    MAX_CALLERS = 256,
    MAX_CLAIMS = 64
};

enum template_state { NO_TEMPLATE, TEMPLATE_STARTING, TEMPLATE_READY, TEMPLATE_ENDING };

/* This script's launches have taken their job back from a template `count` times in a row. */
struct strike {
    uint64_t script;
    int launch; /* the process ID of the last of those launches */
    int count;
};

/* A series is the launches of one program that are equal in all EQUAL_ATTRIBUTES, and so can share
 * a template. For Python the program is the interpreter, with a series for each set of libraries.
 */
struct series {
    struct request request; /* of its latest launch */
    bool exists;
    bool only_ran; /* no launch has asked yet: MESSAGE_RAN has told of the program's first run */
    bool follows_pause;  /* its latest launch came after a pause, with no run under way */
    bool has_given_up;   /* its standbys keep dying, so nothing more is forked for it */
    int64_t seen_at;     /* when a launch last came, or a run ended */
    uint64_t seen_turn;  /* the pool's `turn` at its last launch, which orders the series by age */
    int repeats;         /* launches in a row with fewer other programs between them than a card has
                            standbys */
    int wanted;          /* how many standbys are to wait */
    int made;            /* standbys, in all */
    int used;            /* those of them that got a job */
    int64_t spares_from; /* before this time a standby is forked only for a launch that waits */

    enum template_state template_state;
    int64_t template_since;
    int64_t template_bytes;
    int64_t standby_bytes;
    int64_t context_bytes; /* 0: not measured */
    card_set cards;

    /* Why the series has no template, or gets no standby; launches are told so. While it is set,
     * nothing is forked before `paused_until`. */
    enum cause trouble;
    char detail[DETAIL_SIZE]; /* what its template or a standby last gave with a cause */
    int setbacks;             /* pauses since a launch was last served; each doubles the next */
    int refusals;             /* jobs in a row that standbys have refused */
    int failures;             /* standbys or templates in a row that have died */
    int64_t paused_until;

    /* For Python only. */
    bool is_branch; /* another template has forked its template, and not a launch */
    struct template_facts facts;
    struct start_wish start; /* for its spare standbys */
    int streak;              /* how often in a row its latest script has been repeated */
    int64_t importing_since;
    int64_t imported_at;  /* when its last import ended */
    library_set imported; /* the library of that import */
    struct strike strikes[64];
    size_t next_strike;
};

enum standby_state {
    STANDBY_FREE,
    STANDBY_FORKED, /* it has no context before it has named its cards */
    STANDBY_STARTING,
    STANDBY_PARKED,
    STANDBY_OFFERED,
    STANDBY_RUNNING,
    STANDBY_ENDING
};

struct standby {
    enum standby_state state;
    int series;
    int64_t since;
    card_set cards; /* whose budgets it counts against */
    bool has_context;
    int64_t copied_bytes;    /* the pages of its template that it may copy */
    struct start_wish start; /* for Python */
};

struct waiting_launch {
    bool exists;
    bool told_to_wait;
    int series; /* -1 while a Python launch has none */
    int64_t since;
    enum cause cause; /* if it finds no template */
    int attribute;    /* for CAUSE_DIFFERS */
    struct request request;
    int64_t ready_since; /* when it stopped waiting for a template's imports */
};

struct pool_card {
    uint64_t id;  /* 0: the place is free */
    int budget;   /* how many standbys may wait on it */
    bool yielded; /* a program has found this card full, so no standby may be there */
};

struct pool_action {
    enum {
        ACTION_OFFER,
        ACTION_WAIT,
        ACTION_MISS,
        ACTION_MISS_AND_FORK, /* the launch's socket becomes the template's */
        ACTION_FORK,
        ACTION_PROCEED,
        ACTION_END_STANDBY,
        ACTION_END_TEMPLATE
    } kind;
    int launch;
    int series;
    int standby;
    enum cause cause;
    const char *detail; /* of a miss's cause */
    int wait_ms;
    struct permission permission; /* for ACTION_PROCEED */
};

struct pool_limits {
    int standbys; /* for each card */
    int64_t host_bytes;
    int64_t standby_idle_ns;
    int64_t template_idle_ns;
};

/* A new one is all zeros, but for its limits. */
struct pool {
    struct pool_limits limits;
    int64_t now;   /* the caller sets it before each event */
    uint64_t turn; /* counts the launches */
    struct series series[MAX_SERIES];
    struct standby standbys[MAX_STANDBYS];
    struct waiting_launch launches[MAX_CALLERS];
    struct pool_card cards[MAX_CARDS];
    struct claim {
        int pid; /* of a program that has run out of these cards' memory; 0: the place is free */
        card_set cards;
    } claims[MAX_CLAIMS];
    /* What one event and pool_tend have asked for. The caller carries them out, and empties it. */
    struct pool_action actions[2 * (MAX_SERIES + MAX_STANDBYS + MAX_CALLERS)];
    size_t action_count;
};

/* `launch` is a number below MAX_CALLERS that no waiting launch has. */
void pool_launch_asks(struct pool *pool, int launch, const struct request *request);
void pool_launch_gone(struct pool *pool, int launch);
void pool_program_ran(struct pool *pool, uint64_t program);
void pool_python_ran(struct pool *pool, const struct request *request);

/* Returns the series of the Python template with that ID, or -1. */
int python_series_with_id(const struct pool *pool, int id);
/* Returns the series of the template that a launch of this interpreter has forked, and from which
 * its other templates descend, or -1. */
int python_first_series(const struct pool *pool, const struct request *request);
/* Returns a new series for a template that another has forked, or -1 if there is no room. */
int pool_template_branched(struct pool *pool, int parent_id, int id);

void pool_template_described(struct pool *pool, int index, struct template_facts facts);
void pool_template_imported(struct pool *pool, int series);
void pool_template_ready(struct pool *pool, int series, int64_t bytes);
/* `cause` is what it gave as it ended, if anything; and so for a standby. */
void pool_template_gone(struct pool *pool, int series, enum cause cause);

void pool_standby_names_cards(struct pool *pool, int standby, const struct wanted_cards *cards);
void pool_standby_parked(struct pool *pool, int standby, const struct parking *parking);
void pool_standby_measured(struct pool *pool, int standby, int64_t context_bytes);
void pool_standby_started(struct pool *pool, int standby);
void pool_standby_gone(struct pool *pool, int standby, enum cause cause);

/* The card with this id, or every card for 0. */
card_set pool_cards_named(const struct pool *pool, uint64_t id);

/* Ends the standbys on these cards, and forks none for them while this program lives. The caller
 * reports its exit with the claim's index. */
void pool_claim_cards(struct pool *pool, int pid, card_set cards);
void pool_claimant_gone(struct pool *pool, int claim);

/* Ends all templates and standbys if the host has little memory left. */
void pool_hear_memory_left(struct pool *pool, uint64_t bytes);

/* Keeps the detail for the launches that will be told this cause. */
void pool_note_reason(struct pool *pool, int series, const struct reason *reason);

/* Ends the standbys on these cards whose size is not known, so that their successors measure it. */
void pool_want_sizes(struct pool *pool, card_set cards);

/* Ends all templates and standbys. */
void pool_release(struct pool *pool, enum cause cause);

/* Makes all decisions that are due. Call it after each event, and at the time that it returns. */
int64_t pool_tend(struct pool *pool);

/* Whether a launch is waiting for the series' template or for one of its standbys. */
bool pool_is_awaited(const struct pool *pool, int series);

bool pool_is_releasing(const struct pool *pool, card_set cards);
int64_t pool_card_bytes(const struct pool *pool, card_set cards);
int64_t pool_host_bytes(const struct pool *pool);

/* Asserts what must hold after pool_tend. */
void pool_check(const struct pool *pool);

/* What is held for a program, or for all with 0. */
struct holdings pool_usage(const struct pool *pool, uint64_t program);
