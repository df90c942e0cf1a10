#include "cli/batch/tally.h"

#include "common/batch/batch.h"

#include <stdlib.h>
#include <unistd.h>

static void add_miss(struct program_tally *sum, enum cause cause, char *detail)
{
    struct miss *miss = sum->misses;
    struct miss *end = sum->misses + sum->miss_count;
    while (miss < end &&
           (miss->cause != cause || strcmp(miss->detail ? miss->detail : "", detail) != 0))
        miss++;
    if (miss == end) {
        sum->misses = must(realloc(sum->misses, ++sum->miss_count * sizeof *sum->misses));
        miss = &sum->misses[sum->miss_count - 1];
        *miss = (struct miss){cause, .detail = *detail ? must(strdup(detail)) : NULL};
    }
    miss->count++;
}

static void add(struct program_tally *sum, struct tally *run)
{
    run->detail[sizeof run->detail - 1] = run->imports[sizeof run->imports - 1] = '\0';
    sum->runs++;
    sum->served += run->cause == CAUSE_SERVED;
    sum->seconds_saved += to_ms(run->saved_ns) / 1000;
    sum->seconds_in_queues += to_ms(run->queues_ns) / 1000;
    sum->import_seconds += to_ms(run->import_ns) / 1000;
    if (*run->imports) {
        free(sum->last_imports);
        sum->last_imports = must(strdup(run->imports));
    }
    if (*cause_name(run->cause) && run->cause != CAUSE_SERVED)
        add_miss(sum, run->cause, run->detail);
}

struct tallies tallies_read(int file)
{
    struct tallies all = {0};
    for (struct tally run; read(file, &run, sizeof run) == sizeof run;) {
        size_t place = all.count;
        while (place && all.programs[place - 1].program != run.program)
            place--;
        if (!place) {
            all.programs =
                must(realloc(all.programs, (place = ++all.count) * sizeof *all.programs));
            all.programs[place - 1] = (struct program_tally){
                text_of("%.*s", (int)sizeof run.name, run.name), .program = run.program};
        }
        add(&all.programs[place - 1], &run);
        add(&all.total, &run);
    }
    return all;
}

const struct miss *commonest_miss(const struct program_tally *tally)
{
    const struct miss *commonest = NULL;
    for (size_t i = 0; i < tally->miss_count; i++)
        if (!commonest || tally->misses[i].count > commonest->count)
            commonest = &tally->misses[i];
    return commonest;
}

const char *miss_text(const struct miss *miss)
{
    return miss->detail ? text_of("%s: %s", cause_text(miss->cause), miss->detail)
                        : cause_text(miss->cause);
}
