/* One line of GPUFAST_REPORT, and what it says of the gain. */
#pragma once

#include "cli/util/cli.h"
#include "common/causes.h"

#include <jansson.h>

enum cost { COST_DRIVER, COST_CONTEXT, COST_EXIT, COST_COUNT };

/* Its texts lie in the JSON. Times are in seconds. */
struct record {
    int64_t time;
    const char *program; /* the script's name, where it has one */
    const char *user;
    const char *job;
    const char *host;
    double run;
    double measured;
    double estimated;
    bool has_estimate;       /* release 0.1.0 wrote none */
    double left[COST_COUNT]; /* what the process still paid */
    const json_t *json;
};

/* Gives false for anything but a whole record of a known format. */
bool record_read(const json_t *json, struct record *record);

struct advice {
    enum cause cause; /* CAUSE_NONE for one that this release does not know */
    const char *what; /* it may lie in the JSON */
    const char *cure; /* a literal */
};

/* With the cause's own cure, if it has one. */
struct advice advice_for(enum cause cause, const char *otherwise);

/* Why the record still has that cost, and what to try. */
struct advice record_cause(const struct record *record, enum cost cost);

struct skipped {
    long damaged;    /* lines */
    long newer;      /* lines of a later format */
    long unreadable; /* files and folders */
};

/* `paths` are folders, whose *.jsonl files count at any depth, or files. */
struct skipped records_read(char *const *paths, void (*visit)(const struct record *record));
