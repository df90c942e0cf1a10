#include "cli/tune/candidates.h"

#include "cli/probe/preload.h"
#include "common/policy/start_policy.h"

#include <ctype.h>

enum { DEFAULT_QUEUES = 8 };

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
            if (strchr(",[\\", *at) || isspace((unsigned char)*at))
                *at = '?';
        globs = text_of("%s%s%s", globs, i ? "," : "", glob);
    }
    return globs;
}

static const char *why_cards_are_unknown(const struct observation *seen)
{
    if (!seen->cards)
        return "the run made no context";
    return seen->same_cards ? NULL : "its processes use different cards";
}

static struct candidate early(const struct situation *situation)
{
    const struct observation *seen = &situation->seen;
    if (seen->forks_first)
        return ruled_out("it forks before its first CUDA call");
    if (seen->changes_variables_first)
        return ruled_out("it changes CUDA variables before its first CUDA call");
    if (seen->seconds_first < 0.005)
        return ruled_out("it does no work before its first CUDA call");
    if (why_cards_are_unknown(seen))
        return ruled_out(why_cards_are_unknown(seen));
    struct candidate candidate =
        offer(situation, "GPUFAST_EARLY", "on",
              "every run takes a context, even with --help; CUDA fails in a run that forks or "
              "changes CUDA_VISIBLE_DEVICES before its first CUDA call");
    if (seen->cards != card_bit(0) && !is_set(situation, "GPUFAST_CARDS"))
        list_add(&candidate.assignments, text_of("GPUFAST_CARDS=%s", cards_text(seen->cards)));
    if (why_no_early_start(&(struct settings){.early = true},
                           &(struct early_facts){.shows_cuda = situation->shows_cuda}) &&
        !is_set(situation, "GPUFAST_ONLY"))
        list_add(&candidate.assignments, text_of("GPUFAST_ONLY=%s", globs_for(seen->programs)));
    return candidate;
}

static struct candidate cards(const struct situation *situation)
{
    const struct observation *seen = &situation->seen;
    if (why_cards_are_unknown(seen))
        return ruled_out(why_cards_are_unknown(seen));
    const char *early_start = value_in(situation->variables, "GPUFAST_EARLY");
    if (__builtin_popcountll(seen->cards) == 1 &&
        (seen->deferred || (early_start && strcmp(early_start, "on") == 0)))
        return ruled_out("its one context is made in the background already");
    return offer(situation, "GPUFAST_CARDS", cards_text(seen->cards),
                 "these cards get a context even in a run that does not use them");
}

static struct candidate keeper(const struct situation *situation)
{
    return offer(situation, "GPUFAST_KEEP", "60",
                 "a small process stays for 60 s after the last run; the first run gains nothing");
}

static struct candidate exit_mode(const struct situation *situation)
{
    return offer(situation, "GPUFAST_EXIT", "handoff",
                 "for a moment after exit, the program's memory is still taken and its file cannot "
                 "be overwritten");
}

static struct candidate reset(const struct situation *situation)
{
    if (__builtin_popcountll(situation->seen.cards) < 2)
        return ruled_out("it gains nothing on one card");
    return offer(situation, "GPUFAST_EXIT", "reset",
                 "kernels' printf output that the program never waited for may appear");
}

static struct candidate queues(const struct situation *situation)
{
    const struct observation *seen = &situation->seen;
    int needed = seen->streams ? seen->streams : 1;
    if (seen->graphs)
        return ruled_out("it launches graphs, whose branches may need any number");
    if (needed >= DEFAULT_QUEUES)
        return ruled_out(text_of("its streams need all %d", DEFAULT_QUEUES));
    return offer(situation, "CUDA_DEVICE_MAX_CONNECTIONS", text_of("%d", needed),
                 text_of("with an input that keeps more than %d stream%s busy, they share a queue",
                         needed, needed == 1 ? "" : "s"));
}

/* The early start is first, since it can hide all that the keeper and fewer queues would save. */
const struct proposer PROPOSERS[] = {
    {"early", early},
    {"cards", cards},
    {"keeper", keeper},
    {"exit", exit_mode},
    {"reset", reset},
    {"queues", queues},
    {0},
};
