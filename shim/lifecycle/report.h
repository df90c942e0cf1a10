/* The record that a run leaves for gpufast report. */
#pragma once

#include "common/policy/savings.h"
#include "shim/core/state/timing.h"

/* Once the driver is up: at exit it may not be safe to call. */
void report_ask_driver(void);

/* One JSON line for GPUFAST_REPORT; docs/report.md has the format. */
void report_write(const struct timing *timing, int64_t exit_began, struct savings saved);
