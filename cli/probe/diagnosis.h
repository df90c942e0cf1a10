/* What gpufast doctor finds, as the JSON that docs/report.md describes. */
#pragma once

#include "cli/probe/node.h"
#include "cli/util/cli.h"
#include "common/profile/profile.h"

#include <jansson.h>

/* `program` may be NULL. `inherited` is from before the options changed the environment. */
json_t *diagnose(const struct node *node, const char *program, struct list inherited);

/* The profiles whose executable or script is at `path`; with NULL, of all. */
struct list profiles_of(const struct settings *settings, const char *path, const char *suffix);

/* The file beside a profile that has this suffix instead. */
const char *profile_companion(const char *file, const char *suffix);
