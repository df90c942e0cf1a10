/* Which launches get a template and standbys, and when those start and end. Events and the time go
 * in, and actions come out; cli/batch/server.c does the input and output.
 *
 * Making a context holds a lock that all processes share, so a standby that is never used slows
 * every job. They are therefore made only for what is being repeated. */
#pragma once

#include "common/batch/protocol.h"

enum { MAX_SERIES = 256, MAX_TEMPLATES = 64, MAX_STANDBYS = 384, MAX_CALLERS = 256 };

enum template_state { NO_TEMPLATE, TEMPLATE_STARTING, TEMPLATE_READY, TEMPLATE_ENDING };

/* A Python template has not suited this script, `count` times in a row. */
struct strike {
    uint64_t script;
    int launch; /* the last time */
    int count;
};

/* The launches of one program that are equal in all EQUAL_ATTRIBUTES. They share a template. For
 * Python the program is the interpreter, and it has a series for each set of libraries. */
struct series {
    struct request request;
    bool exists;
    bool only_ran; /* nothing but the program is known, from MESSAGE_RAN */
    int64_t seen_at;
    uint64_t seen_turn;
    int repeats;
    bool follows_pause; /* its latest launch does */
    int wanted;         /* standbys */
    int made;
    int used;

    enum template_state template_state;
    int64_t template_since;
    int64_t template_bytes;
    int64_t standby_bytes;
    int64_t context_bytes; /* 0: not measured */
    card_set cards;

    enum cause trouble; /* why no standby starts before `not_before`, or why none is left */
    int64_t not_before;
    int setbacks; /* since a launch was last served: each makes the next pause longer */
    int refusals;
    int failures;

    /* For Python only. */
    bool is_branch; /* another template has forked its template, and not a launch */
    struct template_facts facts;
    struct start_wish start; /* for its spare standbys */
    int streak;              /* launches in a row, less one, of the latest script */
    int64_t importing_since;
    int64_t imported_at;
    library_set imported; /* what it tried last */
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
    int64_t copied_bytes;    /* of its template's */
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
    uint64_t id; /* 0: the place is free */
    int budget;
    bool yielded;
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
    int number; /* milliseconds, proceed_flags or an attribute */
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
    int64_t now; /* the caller sets it before each event */
    uint64_t turn;
    struct series series[MAX_SERIES];
    struct standby standbys[MAX_STANDBYS];
    struct waiting_launch launches[MAX_CALLERS];
    struct pool_card cards[MAX_CARDS];
    /* What one event and pool_tend have asked for. The caller carries them out, and empties it. */
    struct pool_action actions[2 * (MAX_SERIES + MAX_STANDBYS + MAX_CALLERS)];
    size_t action_count;
};

/* `launch` is a number below MAX_CALLERS that no waiting launch has. */
void pool_launch_asks(struct pool *pool, int launch, const struct request *request);
void pool_launch_gone(struct pool *pool, int launch);
void pool_program_ran(struct pool *pool, uint64_t program);
void pool_python_ran(struct pool *pool, const struct request *request);

/* Each returns a series, or -1: that of a Python template; that of the first template for such a
 * launch; and a new one, for a template that another has forked. */
int python_series_with_id(const struct pool *pool, int id);
int python_first_series(const struct pool *pool, const struct request *request);
int pool_template_branched(struct pool *pool, int parent_id, int id);

void pool_template_described(struct pool *pool, int index, struct template_facts facts);
void pool_template_imported(struct pool *pool, int series);
void pool_template_ready(struct pool *pool, int series, int64_t bytes);
/* `cause` is what it gave as it ended, if anything; and so for a standby. */
void pool_template_gone(struct pool *pool, int series, enum cause cause);

void pool_standby_names_cards(struct pool *pool, int standby, const struct message *cards);
void pool_standby_parked(struct pool *pool, int standby, const struct message *parked);
void pool_standby_measured(struct pool *pool, int standby, int64_t context_bytes);
void pool_standby_started(struct pool *pool, int standby);
void pool_standby_gone(struct pool *pool, int standby, enum cause cause);

/* The card with this id, or every card for 0. */
card_set pool_cards_named(const struct pool *pool, uint64_t id);

/* Ends the standbys on these cards, and starts none there until the next call leaves them out. */
void pool_yield(struct pool *pool, card_set cards);

/* Ends the standbys on these cards whose size is not known, so that their successors measure it. */
void pool_want_sizes(struct pool *pool, card_set cards);

/* Ends all templates and standbys. */
void pool_release(struct pool *pool, enum cause cause);

/* After each event, and when the time that it gave last has come. */
int64_t pool_tend(struct pool *pool);

/* Whether a launch is waiting for the series' template or for one of its standbys. */
bool pool_is_awaited(const struct pool *pool, int series);

bool pool_is_releasing(const struct pool *pool, card_set cards);
int64_t pool_card_bytes(const struct pool *pool, card_set cards);
int64_t pool_host_bytes(const struct pool *pool);

/* The answer to MESSAGE_USAGE about a program, or about all for 0. */
struct message pool_usage(const struct pool *pool, uint64_t program);
