/* A stream of any size in bounded memory: a hash for each line, and its start, to show a
 * difference. */
#pragma once

#include "cli/util/cli.h"

#include <regex.h>

/* A longer line counts as several. The last hash stands for all lines from there on. */
enum { DIGEST_BLOCK = 64 * 1024, DIGEST_LINES = 1 << 20 };

struct digest {
    uint64_t *lines; /* without their timings */
    size_t count;
    uint64_t sum;   /* of all lines' hashes, which their order does not change */
    uint64_t exact; /* a hash of all, with the timings */
    size_t timings;
    size_t head_size;
    char head[DIGEST_BLOCK];
};

struct patterns {
    regex_t *each;
    size_t count;
};

/* A new one is all zeros. */
struct digester {
    struct digest digest;
    struct patterns ignored;
    bool binary; /* there has been a NUL, so nothing is a timing */
    char line[DIGEST_BLOCK + 1];
    size_t line_size;
};

void digester_start(struct digester *digester, struct patterns ignored);
void digester_add(struct digester *digester, const char *bytes, size_t size);
const struct digest *digester_finish(struct digester *digester);

/* A copy that stays as it is. It takes the place of `old`, which may be NULL. */
struct digest *digest_keep(const struct digest *digest, struct digest *old);

/* Whether they differ in line `index`, or only one has it. */
bool digests_differ_at(const struct digest *one, const struct digest *other, size_t index);

/* Shows that line of both. */
const char *digest_difference(const struct digest *one, const char *one_name,
                              const struct digest *other, const char *other_name, size_t index);

/* The numbers in a line of output that have a unit of time or of rate. */

/* Puts one "#" in the place of each, with its unit and the spaces before it, and gives the line's
 * new size. `line` has a NUL after its `size` bytes. */
size_t timings_mask(char *line, size_t size, size_t *count);
