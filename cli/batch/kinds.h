/* A kind of launch: those with one identity, which the same standbys can serve. */
#ifndef GPUFAST_CLI_BATCH_KINDS_H
#define GPUFAST_CLI_BATCH_KINDS_H

#include "cli/util/cli.h"
#include "common/system/processes.h"

#include <sys/resource.h>

enum { MAX_KINDS = 64 };

struct kind {
    uint64_t identity; /* 0: the place is free */
    int64_t seen_at;
    int endings;         /* of its runs outside a standby */
    int wanted;          /* standbys */
    int64_t not_before;  /* the next one starts */
    const char *trouble; /* why there are none until then, or NULL */

    /* What a standby is started with. */
    int executable;
    struct timespec changed;
    char *folder;
    struct strings arguments;
    struct strings environment;
    struct rlimit stack;
};

extern struct kind kinds[MAX_KINDS];

/* Finds the kind, or notes it from the process, which must be waiting for an answer. Gives NULL if
 * that fails. A new kind may take the place of one that wants no standby. */
struct kind *kind_of(uint64_t identity, int pid);

/* Starts a standby whose stdin is `socket`. Gives its pid, or -1. */
int kind_start_standby(const struct kind *kind, int socket);

#endif
