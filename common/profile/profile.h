/* A profile: what earlier runs of one program did. It is only a cache; docs/levels.md has the
 * format. */
#ifndef GPUFAST_COMMON_PROFILE_PROFILE_H
#define GPUFAST_COMMON_PROFILE_PROFILE_H

#include "common/settings/settings.h"

/* clang-format off */
#define PROFILE_FIELDS(X) \
    X(cards)             /* a card_set: whose primary contexts the runs retained */ \
    X(cards_vary) \
    X(several_cards)     /* in one run */ \
    X(visible_cards)     /* in the last run */ \
    X(streams)           /* the most that had work */ \
    X(streams_created) \
    X(copy_streams)      /* the most that had asynchronous copies */ \
    X(graphs) \
    X(long_runs) \
    X(works_first)       /* these four: before the first CUDA call; 1 is over 5 ms, 2 over 50 ms */ \
    X(closes_descriptors) /* that it has not opened, as a daemon does */ \
    X(forks_first) \
    X(changes_variables) \
    X(own_contexts)      /* from cuCtxCreate */ \
    X(asks_free_memory) \
    X(distrust)          /* runs to go until it counts again as a program that always needs a card */
/* clang-format on */

struct profile {
#define DECLARE(name) uint64_t name;
    PROFILE_FIELDS(DECLARE)
#undef DECLARE
};

/* Whose profile it is. */
struct profile_key {
    char program[1024];
    char script[1024]; /* an interpreter's script, "-m MODULE" or "-c CODE"; else "" */
    uint64_t hash;
};

/* Gives false if there is no place for profiles. */
bool profile_folder(const struct settings *settings, char path[PATH_MAX]);

/* Gives false for a file that is missing, damaged or of a newer format. `key` may be NULL. These
 * two have static buffers, to fit the smallest stack. */
bool profile_read(const char *path, struct profile *profile, struct profile_key *key);

/* Replaces the file in one step, and makes its folder if need be. */
bool profile_write(char *path, const struct profile *profile, const struct profile_key *key);

/* What is known after one more run. */
struct profile profile_merge(struct profile known, struct profile run);

#endif
