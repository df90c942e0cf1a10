/* The statistics of a comparison. */
#pragma once

#include <stdbool.h>

struct spread {
    double median;
    double mean;
    double deviation;
    double min;
    double max;
};

/* `count` is at least 1. */
struct spread spread_of(const double *values, int count);

/* How many times faster, with a 95% interval. */
struct speedup {
    double ratio;
    double low;
    double high;
};

/* Student's t on the logarithms of each pair's ratio, so that whatever slows both runs of a round
 * cancels. `pairs` is at least 2. */
struct speedup speedup_of(const double *baseline, const double *other, int pairs);

static inline bool speedup_is_significant(struct speedup speedup)
{
    return speedup.low > 1 || speedup.high < 1;
}

/* Which of `arms` goes at `place` in a round. Over 2 * arms rounds each arm has each place equally
 * often, and comes before each other arm as often as after it. */
int balanced_order(int round, int place, int arms);
