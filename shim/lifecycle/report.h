/* GPUFAST_REPORT: one JSON line for this process; docs/report.md has the format. */
#ifndef GPUFAST_REPORT_H
#define GPUFAST_REPORT_H

#include "common/policy/savings.h"
#include "shim/core/state/timing.h"

/* Once the driver is up: at exit it may not be safe to call. */
void report_ask_driver(void);

void report_write(const struct timing *timing, int64_t exit_began, struct savings saved);

#endif
