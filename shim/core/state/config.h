/* This process's settings. */
#pragma once

#include "common/causes.h"
#include "common/policy/start_policy.h"

/* Read at the first call. They are off in a process that the shim must leave alone. */
const struct settings *settings(void);

/* Why GPUFAST_ONLY or GPUFAST_SKIP has turned the shim off in this program, or CAUSE_NONE. */
enum cause settings_exclusion(void);

/* For a standby that has taken a job, with its environment. No other thread may be reading them. */
void settings_read_again(void);

struct program_names own_names(void);
