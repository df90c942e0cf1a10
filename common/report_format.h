/* What the writer of GPUFAST_REPORT's lines and their readers agree on; see docs/report.md. */
#ifndef GPUFAST_REPORT_FORMAT_H
#define GPUFAST_REPORT_FORMAT_H

enum { REPORT_FORMAT = 1, MAX_COUNTED_STREAMS = 32 };
#define REPORT_NOT_CALLED_FOR "not called for"

#endif
