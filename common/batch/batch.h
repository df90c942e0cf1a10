/* What gpufast batch and the programs under it share: a private folder. */
#pragma once

#include "common/causes.h"

/* Not a setting: "PID:FOLDER" of the batch. */
#define BATCH_VARIABLE "GPUFAST_BATCH"

/* The files in the folder. */
#define BATCH_KEEPER "keeper" /* as in keeper_state.h */
#define BATCH_TALLY "tally"   /* a struct tally for each GPU process */
#define BATCH_SOCKET "standbys"
#define BATCH_LOG "log" /* what the server, templates and standbys say under GPUFAST_LOG=debug */
#define BATCH_TIMES "times-"     /* and a profile's hash: a struct start_times */
#define BATCH_REFUSED "refused-" /* and a library: why no template may import it */

enum { BATCH_PATH_SIZE = 108 }; /* what a socket's address can hold */
enum { IMPORTS_TEXT_SIZE = 640 };

struct tally {
    int64_t saved_ns;
    uint64_t program;  /* its profile's hash */
    enum cause cause;  /* CAUSE_SERVED, or why no standby served it; CAUSE_NONE below `max` */
    char detail[256];  /* of that cause */
    char name[96];     /* the script's, where it has one */
    int64_t queues_ns; /* that GPUFAST_QUEUES=learned would have saved */
    int64_t import_ns; /* that a Python run still spent on imports */
    char imports[IMPORTS_TEXT_SIZE]; /* on which packages, and why; "" for any other program */
};

/* 0 where it is not known. */
struct start_times {
    int64_t init_ns;
    int64_t context_ns; /* with all queues */
};

/* Gives NULL if the variable is not set. */
const char *batch_path(const char *name, char path[BATCH_PATH_SIZE]);

/* 0 if the variable is not set. */
int batch_pid(void);

/* Whether the batch is an ancestor, and so adopts this process's orphans. The variable also reaches
 * what srun or ssh starts. */
bool batch_is_above(void);

void batch_count(const struct tally *tally);

/* Adds a run's times, and gives the least of this program's. */
struct start_times batch_least_times(uint64_t program, struct start_times own);
