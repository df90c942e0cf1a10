/* This process's settings. */
#ifndef GPUFAST_CONFIG_H
#define GPUFAST_CONFIG_H

#include "common/policy/start_policy.h"

/* Read at the first call. They are off in a process that the shim must leave alone. */
const struct settings *settings(void);

struct program_names own_names(void);

#endif
