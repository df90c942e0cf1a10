#include "cli/bench/measure/stats.h"

#include "cli/util/cli.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *one, const void *other)
{
    double a = *(const double *)one;
    double b = *(const double *)other;
    return (a > b) - (a < b);
}

struct spread spread_of(const double *values, int count)
{
    size_t size = (size_t)count * sizeof *values;
    double *sorted = memcpy(must(malloc(size)), values, size);
    qsort(sorted, (size_t)count, sizeof *sorted, ascending);
    struct spread spread = {.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                            .min = sorted[0],
                            .max = sorted[count - 1]};
    free(sorted);
    for (int i = 0; i < count; i++)
        spread.mean += values[i] / count;
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (values[i] - spread.mean) * (values[i] - spread.mean);
    spread.deviation = count > 1 ? sqrt(squares / (count - 1)) : 0;
    return spread;
}

/* The 97.5% point of Student's t. Past the table, a series in 1/degrees is within 0.001. */
static double t_quantile(int degrees)
{
    static const double FIRST[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365};
    if (degrees >= 1 && degrees <= (int)COUNT_OF(FIRST))
        return FIRST[degrees - 1];
    return 1.95996 + (2.37227 + (2.8225 + 2.5558 / degrees) / degrees) / degrees;
}

struct speedup speedup_of(const double *baseline, const double *other, int pairs)
{
    double *logarithms = must(calloc((size_t)pairs, sizeof *logarithms));
    for (int i = 0; i < pairs; i++)
        logarithms[i] = log(baseline[i] / other[i]);
    struct spread spread = spread_of(logarithms, pairs);
    free(logarithms);
    double margin = t_quantile(pairs - 1) * spread.deviation / sqrt(pairs);
    return (struct speedup){exp(spread.mean), exp(spread.mean - margin), exp(spread.mean + margin)};
}

int balanced_order(int round, int place, int arms)
{
    return ((round % 2 ? arms - 1 - place : place) + round / 2) % arms;
}
