/* What one watched run of a command shows, over all of its GPU processes. */
#ifndef GPUFAST_OBSERVATION_H
#define GPUFAST_OBSERVATION_H

#include "cli/util/cli.h"

#include <jansson.h>

struct observation {
    int processes;
    struct list programs; /* their names, each once */
    card_set cards;
    bool same_cards;      /* every process uses all of `cards` */
    int streams;          /* the most in one process */
    double seconds_first; /* the least work before the first CUDA call */
    bool graphs;
    bool forks_first;
    bool changes_variables_first;
    bool eager_loading;
    bool deferred; /* in every process */
};

struct observation observation_of(const json_t *reports);
void observation_print(const struct observation *seen);

/* Such as "0,2". */
const char *cards_text(card_set cards);

#endif
