/* Reads what the shim reports about a run. */
#ifndef GPUFAST_REPORTS_H
#define GPUFAST_REPORTS_H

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

/* Divides a run's wall time, in seconds, by the stamps in its report. */
void reports_phases(json_t *report, const struct timing *timing, double phases[PHASE_COUNT]);

/* A number two keys deep, or 0. */
json_int_t report_number(const json_t *report, const char *group, const char *key);

#endif
