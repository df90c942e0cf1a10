/* A stream of any size in constant memory: its hash, and its start for showing a difference. */
#ifndef GPUFAST_DIGEST_H
#define GPUFAST_DIGEST_H

#include "cli/util/cli.h"

#include <regex.h>

enum { DIGEST_BLOCK = 64 * 1024 };

struct digest {
    uint64_t hash;
    uint64_t size;
    char head[DIGEST_BLOCK];
};

struct patterns {
    regex_t *each;
    size_t count;
};

struct digester {
    struct digest digest;
    struct patterns ignored;
    char block[DIGEST_BLOCK];
    char line[DIGEST_BLOCK + 1]; /* a longer line is matched piece by piece */
    size_t line_size;
};

void digester_start(struct digester *digester, struct patterns ignored);
void digester_add(struct digester *digester, const char *bytes, size_t size);
const struct digest *digester_finish(struct digester *digester);

/* Describes where two digests first differ, or gives NULL if they do not. */
const char *digest_difference(const struct digest *one, const char *one_name,
                              const struct digest *other, const char *other_name);

#endif
