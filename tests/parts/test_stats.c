#include "support.h"

#include "cli/bench/measure/digest.h"
#include "cli/bench/measure/stats.h"

#include <math.h>
#include <stdlib.h>

TEST(the_spread_of_known_values)
{
    struct spread spread = spread_of((double[]){9, 2, 4, 4, 4, 5, 5, 7}, 8);
    ck_assert_double_eq(spread.median, 4.5);
    ck_assert_double_eq(spread.mean, 5);
    ck_assert_double_eq_tol(spread.deviation, 2.13809, 1e-5);
    ck_assert(spread.min == 2 && spread.max == 9);
}

TEST(the_interval_of_known_pairs)
{
    /* The logarithms of the ratios are 1, 2 and 3: mean 2, deviation 1, and t is 4.303. */
    struct speedup speedup = speedup_of((double[]){exp(1), exp(2), exp(3)}, (double[]){1, 1, 1}, 3);
    ck_assert_double_eq_tol(log(speedup.ratio), 2, 1e-9);
    ck_assert_double_eq_tol(log(speedup.high), 2 + 4.303 / sqrt(3), 1e-3);
    ck_assert(!speedup_is_significant(speedup));
}

/* Skewed like real times, with a rare outlier, on a node that slowly gets slower. */
static double sample(unsigned short seed[3], int position)
{
    double outlier = erand48(seed) < 0.03 ? 0.3 : 0;
    return 0.3 - 0.02 * log(1 - erand48(seed)) + outlier + 0.001 * position;
}

static double share_that_excludes(double true_ratio, double tested_ratio, int pairs)
{
    enum { TRIALS = 4000 };
    unsigned short seed[3] = {1, 2, (unsigned short)pairs};
    int excluded = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double times[2][100];
        for (int run = 0; run < 2 * pairs; run++) {
            int arm = balanced_order(run / 2, run % 2, 2);
            times[arm][run / 2] = sample(seed, run) / (arm ? true_ratio : 1);
        }
        struct speedup speedup = speedup_of(times[0], times[1], pairs);
        excluded += speedup.low > tested_ratio || speedup.high < tested_ratio;
    }
    return (double)excluded / TRIALS;
}

static const int PAIRS[] = {2, 3, 5, 10, 30, 100};

TABLE_TEST(identical_arms_differ_in_about_one_trial_of_twenty, ROWS(PAIRS))
{
    ck_assert_double_le(share_that_excludes(1, 1, PAIRS[_i]), 0.06);
    ck_assert_double_ge(share_that_excludes(1, 1, PAIRS[_i]), 0.02);
}

TEST(a_real_difference_is_found_and_covered)
{
    ck_assert_double_ge(share_that_excludes(1.5, 1, 10), 0.95);
    ck_assert_double_le(share_that_excludes(1.5, 1.5, 10), 0.06);
}

TABLE_TEST(each_arm_has_each_place_equally_often, 6)
{
    int arms = _i + 2;
    for (int place = 0; place < arms; place++) {
        int turns[8] = {0};
        for (int round = 0; round < 2 * arms; round++)
            turns[balanced_order(round, place, arms)]++;
        for (int arm = 0; arm < arms; arm++)
            ck_assert_int_eq(turns[arm], 2);
    }
}

TEST(a_digest_does_not_depend_on_how_the_bytes_arrive)
{
    static char bytes[200001];
    static struct digester digesters[3];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i * 7);
    for (size_t which = 0; which < 3; which++) {
        size_t piece = which ? 3 : sizeof bytes;
        bytes[sizeof bytes - 1] = (char)(which == 2);
        digester_start(&digesters[which], (struct patterns){0});
        for (size_t at = 0; at < sizeof bytes; at += piece)
            digester_add(&digesters[which], bytes + at, piece);
        digester_finish(&digesters[which]);
    }
    ck_assert_uint_eq(digesters[0].digest.exact, digesters[1].digest.exact);
    ck_assert_uint_ne(digesters[0].digest.exact, digesters[2].digest.exact);
}

static const char *const TIMINGS[][2] = {
    {"Passed    0.37 sec", "Passed#"},
    {"real\t0m1.5s", "real#"},
    {"3 passed in 1.2e-1s, 12.5 GB/s, 3 it/s, 7 ms/step, 1,200 samples per second",
     "3 passed in#,#,#,#,#"},
    {"9 µs (40 TFLOPS)", "# (#)"},
    {"energy 5.1, 3 steps, 5 m, 50 Hz, h264s, 1 s=2, 2 m/kg",
     "energy 5.1, 3 steps, 5 m, 50 Hz, h264s, 1 s=2, 2 m/kg"},
};

TABLE_TEST(only_numbers_with_a_unit_of_time_or_rate_are_timings, ROWS(TIMINGS))
{
    char *line = strdupa(TIMINGS[_i][0]);
    line[timings_mask(line, strlen(line), &(size_t){0})] = '\0';
    ck_assert_str_eq(line, TIMINGS[_i][1]);
}
