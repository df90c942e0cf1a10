/* The profiles that belong to a program, for gpufast doctor. */
#ifndef GPUFAST_CLI_PROBE_PROFILES_H
#define GPUFAST_CLI_PROBE_PROFILES_H

#include "cli/util/cli.h"
#include "common/policy/level_policy.h"
#include "common/profile/profile.h"

#include <jansson.h>

/* The files of those whose executable or script is at `path`; with NULL, of all. */
struct list profiles_of(const struct settings *settings, const char *path, const char *suffix);

/* What follows from such a file, which may be NULL, at this level. */
struct start_plan profile_plan(const char *file, enum level level);

/* Whether a mechanism applies, with the reason why not or else with what it does. */
json_t *mechanism_json(enum cause why_not, const char *otherwise);
json_t *refusal_json(enum cause cause, const char *detail);

/* The file beside a profile that has this suffix instead. */
const char *profile_companion(const char *file, const char *suffix);

/* What was learned, and what follows at this level, or at `fast` if that is `default`. */
json_t *profile_json(const char *file, enum level level);

#endif
