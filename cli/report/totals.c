#include "cli/report/totals.h"

#include <search.h>
#include <stdlib.h>

static void vote(struct group *group, const struct record *record, enum cost cost)
{
    struct advice cause = record_cause(record, cost);
    __typeof__(*group->causes) *leader = &group->causes[cost];
    bool agrees = leader->advice.what && leader->advice.cause == cause.cause &&
                  strcmp(leader->advice.cure, cause.cure) == 0 &&
                  (cause.cause || strcmp(leader->advice.what, cause.what) == 0);
    leader->lead += agrees ? record->left[cost] : -record->left[cost];
    if (leader->lead < 0) {
        free((char *)leader->advice.what);
        leader->advice = cause;
        leader->advice.what = text_of("%.300s", cause.what);
        leader->lead = -leader->lead;
    }
}

void group_add(struct group *group, const struct record *record)
{
    group->processes++;
    group->without_estimate += !record->has_estimate;
    group->run += record->run;
    group->measured += record->measured;
    group->estimated += record->estimated;
    for (int cost = 0; cost < COST_COUNT; cost++) {
        group->left[cost] += record->left[cost];
        vote(group, record, cost);
    }
}

static int by_name(const void *one, const void *other)
{
    return strcmp(((const struct group *)one)->name, ((const struct group *)other)->name);
}

struct group *group_named(struct groups *groups, const char *name)
{
    struct group key = {.name = name};
    struct group **found = tfind(&key, &groups->tree, by_name);
    if (!found && groups->count >= MAX_GROUPS) {
        key.name = "(others)";
        found = tfind(&key, &groups->tree, by_name);
    }
    if (found)
        return *found;
    if (!groups->each)
        groups->each = must(calloc(MAX_GROUPS + 1, sizeof(struct group *)));
    struct group *group = groups->each[groups->count++] = must(calloc(1, sizeof *group));
    group->name = text_of("%s", key.name);
    must(tsearch(group, &groups->tree, by_name));
    return group;
}

static int by_saving(const void *one, const void *other)
{
    const struct group *a = *(struct group *const *)one;
    const struct group *b = *(struct group *const *)other;
    double more = b->measured + b->estimated - a->measured - a->estimated;
    return more > 0 ? 1 : more < 0 ? -1 : by_name(a, b);
}

static int by_own_name(const void *one, const void *other)
{
    return by_name(*(struct group *const *)one, *(struct group *const *)other);
}

void groups_sort(struct groups *groups, bool by_name_alone)
{
    if (groups->count)
        qsort(groups->each, groups->count, sizeof(struct group *),
              by_name_alone ? by_own_name : by_saving);
}

size_t group_causes(const struct group *group, struct advice causes[COST_COUNT])
{
    double saved = group->measured + group->estimated;
    double left = group->left[COST_DRIVER] + group->left[COST_CONTEXT] + group->left[COST_EXIT];
    if (saved + left < 0.05 * (group->run + saved)) {
        causes[0] = advice_for(CAUSE_RUNS_ARE_LONG, "none");
        return 1;
    }
    size_t count = 0;
    for (unsigned done = 0; saved < left && count < COST_COUNT;) {
        int largest = -1;
        for (int cost = 0; cost < COST_COUNT; cost++)
            if (!(done >> cost & 1) && group->left[cost] > 0.15 * left &&
                (largest < 0 || group->left[cost] > group->left[largest]))
                largest = cost;
        if (largest < 0)
            break;
        done |= 1U << largest;
        causes[count++] = group->causes[largest].advice;
    }
    return count;
}
