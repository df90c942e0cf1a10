#include "shim/wait/pacer.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SHORT_NS = 100000, /* a sleep costs about this much, so a wait polls so long first */
    SHORTEST_NAP_NS = 40000,
    NAP_DIVISOR = 50,  /* a wait of unknown length ends late by 1% on average */
    GRACE_NS = 50000,  /* polling goes on so long past an expected end */
    LONG_NS = 1000000, /* spinning through this much is a mistake to learn from */
    SHORTEST_STREAK = 16
};

/* A length that came twice is likely to come again. */
static bool is_repeated(const struct pacer *pacer, size_t index)
{
    int64_t length = pacer->recent[index];
    for (size_t other = 0; other < PACER_HISTORY; other++)
        if (other != index && llabs(pacer->recent[other] - length) <= length / 32)
            return true;
    return false;
}

/* Closes in on `end` in ever shorter naps, polls around it, and moves off in ever longer ones. */
static int64_t nap_near(const struct pacer *pacer, int64_t end, int64_t elapsed)
{
    if (elapsed >= end + GRACE_NS)
        return MAX((elapsed - end) / 2, SHORTEST_NAP_NS);
    int64_t nap = (end - elapsed - pacer->oversleep) * 3 / 4;
    return nap < SHORTEST_NAP_NS ? 0 : nap;
}

int64_t pacer_nap(const struct pacer *pacer, int64_t elapsed)
{
    int64_t shortest = pacer->waits ? INT64_MAX : 0;
    for (size_t i = 0; i < PACER_HISTORY && i < pacer->waits; i++)
        shortest = MIN(shortest, pacer->recent[i]);
    if (elapsed < SHORT_NS && shortest < (int64_t)4 * SHORT_NS)
        return 0;

    /* Before the shortest recent length an end is unlikely, so the naps may be coarse. */
    int64_t nap = MAX(elapsed / NAP_DIVISOR, MIN(elapsed, (shortest - elapsed) * 3 / 4));
    nap = MIN(MAX(nap, SHORTEST_NAP_NS), PACER_LONGEST_NAP_NS);
    for (size_t i = 0; i < PACER_HISTORY; i++)
        if (is_repeated(pacer, i))
            nap = MIN(nap, nap_near(pacer, pacer->recent[i], elapsed));
    return nap;
}

void pacer_note_nap(struct pacer *pacer, int64_t asked, int64_t slept)
{
    int64_t excess = MIN(MAX(slept - asked, 0), (int64_t)3 * SHORT_NS);
    pacer->oversleep += (excess - pacer->oversleep) / 8;
}

void pacer_note_wait(struct pacer *pacer, int64_t duration)
{
    pacer->recent[pacer->waits++ % PACER_HISTORY] = duration;
    if (duration >= LONG_NS && pacer->short_streak > pacer->broken_streak)
        pacer->broken_streak = pacer->short_streak;
    pacer->short_streak = duration < SHORT_NS ? pacer->short_streak + 1 : 0;
}

bool pacer_expects_short(const struct pacer *pacer)
{
    return pacer->short_streak >= SHORTEST_STREAK + 2 * pacer->broken_streak;
}

static THREAD_LOCAL struct pacer pacer;

struct pacer *polling_pacer(void)
{
    return &pacer;
}

void polling_nap(int64_t duration_ns)
{
    KEEP_ERRNO();
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = duration_ns}, NULL);
}

void polling_wait(poll_function *is_over, void *subject)
{
    /* What is over at once says nothing of how long the next real wait will be. */
    if (is_over(subject, false))
        return;
    int64_t began = now_ns();
    int64_t busy_at = 0;
    int64_t elapsed = 0;
    bool lasting = false;
    do {
        busy_at = elapsed;
        elapsed = now_ns() - began;
        int64_t nap = pacer_nap(&pacer, elapsed);
        if (nap && lasting) {
            polling_nap(nap);
            int64_t woke = now_ns() - began;
            pacer_note_nap(&pacer, nap, woke - elapsed);
            elapsed = woke;
        }
        lasting = lasting || nap;
    } while (!is_over(subject, lasting));
    pacer_note_wait(&pacer, (busy_at + elapsed) / 2);
}
