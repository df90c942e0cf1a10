#include "common/policy/savings.h"

#include "common/policy/level_policy.h"

double context_share(const struct savings_facts *facts)
{
    return 0.48 + 0.04 * (facts->queues ? facts->queues : DEFAULT_QUEUES) +
           (facts->copy_queues ? 0 : 0.2);
}

int64_t savings_of_queues(int64_t context_ns, int queues, int copy_queues)
{
    struct savings_facts fewer = {.queues = queues, .copy_queues = copy_queues};
    return (int64_t)(1.45 * (double)context_ns * (1 - context_share(&fewer)));
}

/* The factors are those of an H100 and an H200 with driver 580. They scale what this very process
 * or its keeper measured. */
struct savings savings_of(const struct savings_facts *facts)
{
    double init = (double)facts->init_ns;
    double context = (double)facts->context_ns;
    double full_context = context / context_share(facts);
    double keeper = MAX(0, (double)facts->cold_start_ns - init);
    bool handed_off = facts->exit == HAND_OFF_CARDS || facts->exit == HAND_OFF_ALL;

    /* The last process to leave a card also unregisters it. */
    double unregistering = 0.55 * (facts->cold_start_ns ? keeper : handed_off ? 0.9 * init : 0);
    bool frees_itself = !handed_off || facts->ended_its_contexts;
    double exit_left = (frees_itself ? 0.45 : facts->exit == HAND_OFF_ALL ? 0 : 0.2) * context;
    /* The first factor is for 16 threads. With fewer, the driver's 0.65 ns a byte is the bound. */
    double pinning = MAX(0, MIN(8.8 * (double)facts->pinning_ns,
                                0.65 * (double)facts->pinned_bytes - (double)facts->pinning_ns));
    double estimated = keeper + unregistering + 1.45 * full_context - context - exit_left +
                       pinning + (double)facts->imports_ns;
    double overlap = init + context - (double)facts->waited_ns;
    return (struct savings){(int64_t)MAX(0, overlap), (int64_t)MAX(0, estimated + MIN(overlap, 0))};
}
