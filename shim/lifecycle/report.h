/* GPUFAST_REPORT: one JSON line for this process; docs/report.md has the format. */
#ifndef GPUFAST_REPORT_H
#define GPUFAST_REPORT_H

#include "shim/core/state/timing.h"

void report_write(const struct timing *timing, int64_t exit_began);

#endif
