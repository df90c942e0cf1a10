/* Sums over records, by name. The memory grows with the names, up to a limit, and not with the
 * records. */
#pragma once

#include "cli/report/record.h"

/* Records of further names count as "(others)". */
enum { MAX_GROUPS = 20000 };

struct group {
    const char *name;
    long processes;
    long without_estimate;
    double run;
    double measured;
    double estimated;
    double left[COST_COUNT];
    struct {
        struct advice advice; /* what most of the cost has, by a weighted majority vote */
        double lead;
    } causes[COST_COUNT];
};

/* A new one is all zeros. */
struct groups {
    void *tree;
    struct group **each;
    size_t count;
};

void group_add(struct group *group, const struct record *record);
struct group *group_named(struct groups *groups, const char *name);

/* The most saved first, or else in the order of their names. */
void groups_sort(struct groups *groups, bool by_name_alone);

/* Why the group gained little, the largest cost first. Gives their number: 0 if it gained. */
size_t group_causes(const struct group *group, struct advice causes[COST_COUNT]);
