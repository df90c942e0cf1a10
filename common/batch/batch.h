/* What gpufast batch and the programs under it share: a private folder. */
#ifndef GPUFAST_COMMON_BATCH_BATCH_H
#define GPUFAST_COMMON_BATCH_BATCH_H

#include "common/base.h"

/* Not a setting: "PID:FOLDER" of the batch. */
#define BATCH_VARIABLE "GPUFAST_BATCH"

/* The files in the folder. */
#define BATCH_KEEPER "keeper" /* as in keeper_state.h */
#define BATCH_TALLY "tally"   /* a struct tally for each GPU process */
#define BATCH_SOCKET "standbys"

enum { BATCH_PATH_SIZE = 108 }; /* what a socket's address can hold */

struct tally {
    int64_t saved_ns;
    int64_t standby; /* 1 if it ran in one */
};

/* Gives NULL if the variable is not set. */
const char *batch_path(const char *name, char path[BATCH_PATH_SIZE]);

/* 0 if the variable is not set. */
int batch_pid(void);

/* Whether the batch is an ancestor, and so adopts this process's orphans. The variable also reaches
 * what srun or ssh starts. */
bool batch_is_above(void);

void batch_count(struct tally tally);

#endif
