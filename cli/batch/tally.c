#include "cli/batch/tally.h"

#include "common/batch/batch.h"

#include <stdlib.h>
#include <unistd.h>

static void add(struct program_tally *sum, const struct tally *run)
{
    sum->runs++;
    sum->served += run->cause == CAUSE_SERVED;
    sum->seconds_saved += to_ms(run->saved_ns) / 1000;
    if (!*cause_name(run->cause) || run->cause == CAUSE_SERVED)
        return;
    struct miss *miss = &sum->misses[run->cause];
    miss->count++;
    free(miss->detail);
    miss->detail = *run->detail ? text_of("%.*s", (int)sizeof run->detail, run->detail) : NULL;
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

enum cause commonest_miss(const struct program_tally *tally)
{
    enum cause commonest = CAUSE_NONE;
    for (enum cause cause = CAUSE_NONE; cause < CAUSE_COUNT; cause++)
        commonest = tally->misses[cause].count > tally->misses[commonest].count ? cause : commonest;
    return commonest;
}

const char *miss_text(const struct program_tally *tally, enum cause cause)
{
    const char *detail = tally->misses[cause].detail;
    return detail ? text_of("%s: %s", cause_text(cause), detail) : cause_text(cause);
}
