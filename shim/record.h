/* What happened in this process: times, and each mechanism's outcome. */
#ifndef GPUFAST_RECORD_H
#define GPUFAST_RECORD_H

#include "base.h"

enum mechanism {
    MECHANISM_REDIRECT,
    MECHANISM_DEFER,
    MECHANISM_CARDS,
    MECHANISM_EXIT,
    MECHANISM_EARLY,
    MECHANISM_KEEP,
    MECHANISM_SYNC,
    MECHANISM_COUNT
};

struct outcome {
    bool applied;
    const char *reason; /* a literal; NULL while the mechanism has had no occasion */
};

struct card_record {
    int64_t creation_ns; /* 0: no context was made */
    bool background;
    int error;
};

struct record {
    int64_t loaded_at;
    int64_t first_call_at;
    int64_t driver_start_ns; /* 0: the shim did not see cuInit */
    int64_t waited_ns;       /* time in which some thread of the program waited for a context */
    int64_t waited_first_ns; /* the same before its first CUDA call, after an early start */
    struct card_record cards[MAX_CARDS];
    struct outcome outcomes[MECHANISM_COUNT];
};

extern const char *const MECHANISM_NAMES[MECHANISM_COUNT];

/* The first reason to skip stands, until the mechanism is applied once. */
void record_outcome(enum mechanism mechanism, bool applied, const char *reason);
void record_load(void);
/* The program's first CUDA call, which began then and has taken so long to start the driver. */
void record_driver_start(int64_t began, int64_t duration_ns);
bool record_saw_first_call(void);
void record_card(int card, struct card_record made);
void record_wait_begins(void);
void record_wait_ends(void);
struct record record_copy(void);

/* The lock's part in a fork; see process.c. */
void record_lock(void);
void record_unlock(void);

#endif
