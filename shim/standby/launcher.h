/* A launch under gpufast batch --level max. */
#ifndef GPUFAST_SHIM_STANDBY_LAUNCHER_H
#define GPUFAST_SHIM_STANDBY_LAUNCHER_H

#include "common/base.h"

/* Before any constructor has run. If a standby takes the job, this process stays as its proxy for
 * signals and the exit status, and the call never returns. */
void launcher_try_standby(void);

/* At exit: asks for standbys for the program's next launch. */
void launcher_recommend(void);

#endif
