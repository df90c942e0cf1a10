/* The pacer on a model clock, on which every nap lasts 60 µs longer than asked. */
#include "support.h"

#include "shim/wait/pacer.h"

#include <math.h>
#include <stdlib.h>

enum { OVERSLEEP = 60000, POLL = 1000 };

struct cost {
    int64_t late;
    int64_t spun;
    int naps;
};

static struct cost wait_for(struct pacer *pacer, int64_t length)
{
    struct cost cost = {0};
    int64_t elapsed = 0;
    int64_t busy_at = 0;
    while (elapsed < length) {
        busy_at = elapsed;
        int64_t nap = pacer_nap(pacer, elapsed);
        ck_assert(nap >= 0 && nap <= PACER_LONGEST_NAP_NS);
        if (nap)
            pacer_note_nap(pacer, nap, nap + OVERSLEEP);
        elapsed += nap ? nap + OVERSLEEP : POLL;
        cost.spun += nap ? 0 : POLL;
        cost.naps += nap != 0;
    }
    pacer_note_wait(pacer, (busy_at + elapsed) / 2);
    cost.late = elapsed - length;
    return cost;
}

static const int64_t LENGTHS[] = {5000, 50000, 500000, 5000000, 50000000};

TABLE_TEST(a_repeated_length_is_met_awake, ROWS(LENGTHS))
{
    struct pacer pacer = {0};
    for (int i = 0; i < 24; i++)
        wait_for(&pacer, LENGTHS[_i]);
    struct cost cost = wait_for(&pacer, LENGTHS[_i]);
    ck_assert_int_le(cost.late, POLL);
    ck_assert_int_le(cost.spun, 150000);
    ck_assert_int_le(cost.naps, 40);
}

TEST(lengths_that_cannot_be_foreseen_end_a_little_late)
{
    struct pacer pacer = {0};
    unsigned seed = 1;
    int64_t total = 0;
    int64_t late = 0;
    for (int i = 0; i < 500; i++) {
        int64_t length = (int64_t)(5000 * pow(1e4, rand_r(&seed) / (double)RAND_MAX));
        total += length;
        late += wait_for(&pacer, length).late;
    }
    ck_assert_int_le(late, total / 50);
}

TEST(a_long_wait_among_short_ones_is_missed_only_once)
{
    struct pacer pacer = {0};
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 1000; i++)
            pacer_note_wait(&pacer, 5000);
        ck_assert_int_eq(pacer_expects_short(&pacer), round == 0);
        pacer_note_wait(&pacer, 50000000);
    }
}
