/* Facts about what surrounds the process. */
#ifndef GPUFAST_HOST_H
#define GPUFAST_HOST_H

#include "base.h"

/* A debugger, a profiler or a sanitizer. */
bool host_tool_attached(void);

/* Whether an orphan of this process would be left as a zombie, or come back to the process. */
bool host_orphans_unsafe(void);

bool host_in_slurm_step(void);

/* For drivers that cannot say whether they run under MPS. */
bool host_has_mps_daemon(void);

#endif
