/* GPUFAST_REPORT: one JSON line for this process; docs/report.md has the format. */
#ifndef GPUFAST_REPORT_H
#define GPUFAST_REPORT_H

#include "record.h"

enum { REPORT_FORMAT = 1 };
#define REPORT_NOT_CALLED_FOR "not called for"

void report_write(const struct record *record, int64_t exit_began);

#endif
