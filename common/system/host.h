/* Facts about what surrounds the process. */
#ifndef GPUFAST_HOST_H
#define GPUFAST_HOST_H

#include "common/base.h"

#define DEBUGGER_ATTACHED "a debugger, profiler or sanitizer is attached"

/* Also true for a profiler or a sanitizer: each would show the shim's calls as the program's. */
bool host_debugger_attached(void);

/* Whether an orphan of this process would be left as a zombie, or come back to the process. */
bool host_orphans_unsafe(void);

/* Whether Slurm would wait for a leftover process. A job script that has a keeper must stop that
 * in any case, which waits for the helpers too. */
bool host_slurm_would_wait(bool has_keeper);

/* The process that Slurm started for this step: this one or an ancestor. 0 if none is in sight. */
int host_slurm_task(void);

/* For drivers that cannot say whether they run under MPS. */
bool host_has_mps_daemon(void);

#endif
