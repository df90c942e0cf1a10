#include "cli/tune/candidates.h"

#include "cli/probe/preload.h"
#include "cli/util/text.h"
#include "common/policy/level_policy.h"
#include "common/policy/start_policy.h"

#include <ctype.h>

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
        globs = text_of("%s%s%s", globs, i ? "," : "", glob);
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
    {"early", early}, {"cards", cards},   {"keeper", keeper},      {"exit", exit_mode},
    {"reset", reset}, {"queues", queues}, {"copies", copy_queues}, {0},
};
