/* When to poll and when to sleep in a wait: pure functions of one thread's recent waits. */
#pragma once

#include "common/base.h"

enum { PACER_HISTORY = 8, PACER_LONGEST_NAP_NS = 8000000 };

/* A new one is all zeros. Times are in nanoseconds. */
struct pacer {
    int64_t recent[PACER_HISTORY];
    uint64_t waits;
    int64_t oversleep; /* by how much naps last longer than asked */
    uint64_t short_streak;
    uint64_t broken_streak; /* the longest one that a long wait has ended */
};

/* How long to sleep, so far into a wait. 0 means: poll again at once. */
int64_t pacer_nap(const struct pacer *pacer, int64_t elapsed);

void pacer_note_nap(struct pacer *pacer, int64_t asked, int64_t slept);
void pacer_note_wait(struct pacer *pacer, int64_t duration);

/* Whether so many waits in a row were short that polling is not worth its microsecond. */
bool pacer_expects_short(const struct pacer *pacer);

/* A wait made of polls and naps, at the pace that this thread has learnt. */

/* `lasting` is true once the wait has begun to sleep. */
typedef bool poll_function(void *subject, bool lasting);

void polling_wait(poll_function *is_over, void *subject);

struct pacer *polling_pacer(void);

/* Never a cancellation point, and keeps errno. A signal cuts it short. */
void polling_nap(int64_t duration_ns);
