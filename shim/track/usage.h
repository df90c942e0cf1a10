/* What a run needs, for its profile and its report. The hooks are in place only for those two. */
#ifndef GPUFAST_SHIM_TRACK_USAGE_H
#define GPUFAST_SHIM_TRACK_USAGE_H

#include "common/profile/profile.h"
#include "shim/core/hook.h"

extern const struct hook USAGE_HOOKS[];

bool usage_is_observed(void);

/* Before main, where a profile is in use. */
void usage_note_start(void);

/* The program calls setsid, setpgid or tcsetpgrp, which need it to be the launched process. */
void usage_note_own_process(void);

/* Once the driver is up. */
void usage_note_driver(void);

/* The program has linked or looked up this driver function by name. */
void usage_note_function(const char *name);
bool usage_may_create_contexts(void);

/* This run so far. */
struct profile usage_now(void);

#endif
