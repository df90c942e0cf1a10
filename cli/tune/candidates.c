#include "cli/tune/candidates.h"

#include "cli/probe/preload.h"
#include "cli/util/text.h"
#include "common/policy/level_policy.h"
#include "common/policy/start_policy.h"
#include "common/report_format.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

static card_set cards_in(const json_t *report)
{
    card_set cards = 0;
    const json_t *list = json_object_get(report, "cards");
    for (size_t i = 0; i < json_array_size(list); i++)
        cards |= card_bit((int)number_at(json_array_get(list, i), "card"));
    return cards;
}

static void add_once(struct list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], name) == 0)
            return;
    list_add(list, name);
}

struct observation observation_of(const json_t *reports)
{
    struct observation seen = {.deferred = true};
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        add_once(&seen.programs, text_at(report, "program", "*"));
        seen.processes++;
        struct profile run = {.cards = cards_in(report)};
#define GET_COUNT(name) run.name = (uint64_t)number_at(report, "usage." #name);
#define GET_FLAG(name, member, set) run.member = true_at(report, "usage." name) ? (set) : 0;
        USAGE_COUNTS(GET_COUNT)
        USAGE_FLAGS(GET_FLAG)
        /* A variable is not taken back as a profile's limit is, so loading counts as use. */
        run.communicates = run.could_communicate;
        seen.needs.cards_vary |= seen.needs.cards && run.cards && run.cards != seen.needs.cards;
        seen.needs = profile_widen(seen.needs, run);
        seen.seconds_first = fmax(seen.seconds_first, seconds_at(report, "phases_us.before_cuda"));
        seen.eager_loading |= true_at(report, "usage.eager_loading");
        seen.deferred &= true_at(report, "mechanisms.defer.applied");
    }
    seen.needs.works_first = seen.seconds_first * 1000 >= WORK_FIRST_MS;
    seen.needs.cards = seen.needs.own_contexts ? 0 : seen.needs.cards; /* the primary ones */
    return seen;
}

void observation_print(const struct observation *seen)
{
    printf("  %d GPU process%s (%s), on card%s %s\n", seen->processes,
           seen->processes == 1 ? "" : "es", shell_line(seen->programs.items),
           __builtin_popcountll(seen->needs.cards) == 1 ? "" : "s",
           seen->needs.cards ? cards_text(seen->needs.cards) : "none");
    printf("  work on %d%s stream%s%s\n", (int)seen->needs.streams,
           seen->needs.streams == MAX_COUNTED_STREAMS ? " or more" : "",
           seen->needs.streams == 1 ? "" : "s", seen->needs.graphs ? ", and graphs" : "");
    printf("  %s%s before the first CUDA call%s%s\n", seen->processes > 1 ? "up to " : "",
           duration_text(seen->seconds_first), seen->needs.forks_first ? ", with a fork" : "",
           seen->needs.changes_variables ? ", with a change of CUDA variables" : "");
}

static struct candidate ruled_out(const char *why_not)
{
    return (struct candidate){.why_not = why_not};
}

static bool is_set(const struct situation *situation, const char *name)
{
    const char *value = value_in(situation->variables, name);
    return value && *value;
}

/* A value that the user has given stands. */
static struct candidate offer(const struct situation *situation, const char *name,
                              const char *value, const char *price)
{
    if (is_set(situation, name))
        return ruled_out(text_of("%s is set already", name));
    struct candidate candidate = {.price = price};
    list_add(&candidate.assignments, text_of("%s=%s", name, value));
    return candidate;
}

/* Each character that means something in a list of globs becomes "?". */
static const char *globs_for(struct list names)
{
    const char *globs = "";
    for (size_t i = 0; i < names.count; i++) {
        char *glob = text_of("%s", names.items[i]);
        for (char *at = glob; *at; at++)
            if (strchr(",;:[\\", *at) || isspace((unsigned char)*at))
                *at = '?';
        globs = text_append(globs, ",", glob);
    }
    return globs;
}

/* What the shim would choose by itself. `max` allows an early start on any number of cards. */
static struct start_plan plan_of(const struct situation *situation)
{
    return start_plan_for(
        &(struct start_facts){LEVEL_MAX, &situation->seen.needs, .complete = true});
}

static struct candidate early(const struct situation *situation)
{
    const struct observation *seen = &situation->seen;
    struct start_plan plan = plan_of(situation);
    if (plan.why_no_early || plan.why_no_cards)
        return ruled_out(cause_text(plan.why_no_early ? plan.why_no_early : plan.why_no_cards));
    struct candidate candidate =
        offer(situation, "GPUFAST_EARLY", "on",
              "every run takes a context, even with --help; CUDA fails in a run that chooses "
              "another card with CUDA_VISIBLE_DEVICES before its first CUDA call");
    if (seen->needs.cards != card_bit(0) && !is_set(situation, "GPUFAST_CARDS"))
        list_add(&candidate.assignments,
                 text_of("GPUFAST_CARDS=%s", cards_text(seen->needs.cards)));
    if (why_no_early_start(&(struct settings){.early = true},
                           &(struct early_facts){.shows_cuda = situation->shows_cuda}) &&
        !is_set(situation, "GPUFAST_ONLY"))
        list_add(&candidate.assignments, text_of("GPUFAST_ONLY=%s", globs_for(seen->programs)));
    return candidate;
}

static struct candidate cards(const struct situation *situation)
{
    const struct observation *seen = &situation->seen;
    if (plan_of(situation).why_no_cards)
        return ruled_out(cause_text(plan_of(situation).why_no_cards));
    const char *early_start = value_in(situation->variables, "GPUFAST_EARLY");
    if (__builtin_popcountll(seen->needs.cards) == 1 &&
        (seen->deferred || (early_start && strcmp(early_start, "on") == 0)))
        return ruled_out("its one context is made in the background already");
    return offer(situation, "GPUFAST_CARDS", cards_text(seen->needs.cards),
                 "these cards get a context even in a run that does not use them");
}

#define SLURM_WAITS "Slurm waits a second or more for what a step leaves behind; use gpufast batch"

static struct candidate keeper(const struct situation *situation)
{
    if (situation->in_slurm)
        return ruled_out(SLURM_WAITS);
    return offer(situation, "GPUFAST_KEEP", "60",
                 "a small process stays for 60 s after the last run; the first run gains nothing");
}

static struct candidate exit_mode(const struct situation *situation)
{
    if (situation->in_slurm)
        return ruled_out(SLURM_WAITS);
    return offer(situation, "GPUFAST_EXIT", "handoff",
                 "for a moment after exit, the program's memory is still taken and its file cannot "
                 "be overwritten");
}

static struct candidate reset(const struct situation *situation)
{
    if (__builtin_popcountll(situation->seen.needs.cards) < 2)
        return ruled_out("it gains nothing on one card");
    return offer(situation, "GPUFAST_EXIT", "reset",
                 "kernels' printf output that the program never waited for may appear");
}

static struct candidate queues(const struct situation *situation)
{
    int needed = plan_of(situation).queues;
    if (plan_of(situation).why_no_queues)
        return ruled_out(cause_text(plan_of(situation).why_no_queues));
    return offer(situation, "CUDA_DEVICE_MAX_CONNECTIONS", text_of("%d", needed),
                 text_of("with an input that makes over %d streams they share a queue, and work "
                         "that waits for another stream may hang",
                         needed));
}

static struct candidate copy_queues(const struct situation *situation)
{
    if (plan_of(situation).why_no_copy_queues)
        return ruled_out(cause_text(plan_of(situation).why_no_copy_queues));
    return offer(situation, "CUDA_DEVICE_MAX_COPY_CONNECTIONS", "1",
                 "with an input that copies on several streams at once, they share a queue");
}

/* The early start is first, since it can hide all that the keeper and fewer queues would save. */
const struct proposer PROPOSERS[] = {
    {"early", early, false},       {"cards", cards, false},
    {"keeper", keeper, false},     {"exit", exit_mode, false},
    {"reset", reset, false},       {"queues", queues, true},
    {"copies", copy_queues, true}, {0},
};
