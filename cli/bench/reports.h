/* Reads what the shim reports about a run. */
#pragma once

#include "cli/bench/measure/launch.h"

#include <jansson.h>

enum phase { BEFORE_CUDA, DRIVER_START, CONTEXT_WAIT, WORK, EXIT, PHASE_COUNT };

struct phase_name {
    const char *key;
    const char *label;
};
extern const struct phase_name PHASE_NAMES[PHASE_COUNT];

const char *reports_new_folder(void);

/* Gives the folder's reports as an array, and removes the folder. */
json_t *reports_collect(const char *folder);

/* The report of the process that ended last, or NULL. */
json_t *reports_last(const json_t *reports);

/* A run's phases in seconds, summed over its GPU processes. */
void reports_phases(const json_t *reports, const struct timing *timing, double phases[PHASE_COUNT]);

/* The seconds that the processes reckon to have saved. */
double reports_saving(const json_t *reports);
