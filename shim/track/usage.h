/* What a run needs, for its profile and its report. The hooks are in place only for those two. */
#pragma once

#include "common/profile/profile.h"
#include "shim/core/hook.h"

extern const struct hook USAGE_HOOKS[];

/* What the run has shown so far: a struct profile that any thread may add to, without a lock. */
extern struct shown {
#define DECLARE_FACT(name) fact name;
    PROFILE_FIELDS(DECLARE_FACT)
    fact adds_lazy_loading; /* it sets CUDA_MODULE_LOADING=LAZY before its first CUDA call */
} shown;

/* Raises a fact to this value. If that is news, the profile is saved. */
void usage_raise(fact *which, uint64_t value);

/* Like SET, for a fact that must reach the profile at once. */
void usage_note_call(const uintptr_t *arguments);
/* clang-format off */
#define NOTE(name, which) {name, .watcher = usage_note_call, .any_version = true, .fact = &(which)}
/* clang-format on */

bool usage_is_observed(void);

/* Before main, where a profile is in use. */
void usage_note_start(void);

/* In a Python run: what its template did before the first CUDA call is not the script's doing. */
void usage_forget_template(void);

/* The program calls setsid, setpgid or tcsetpgrp, which need it to be the launched process. */
void usage_note_own_process(void);

/* Once the driver is up. */
void usage_note_driver(void);

/* The program has linked or looked up this driver function by name. */
void usage_note_function(const char *name);
bool usage_may_create_contexts(void);

/* A copy of `shown`, with what only the clock or the driver can tell. */
struct profile usage_now(void);
