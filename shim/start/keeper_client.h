/* A GPU program's dealings with the keeper. */
#pragma once

#include "shim/core/orphan.h"

/* At the driver's start: notes whether a keeper has shortened it. */
void keeper_note_start(void);

struct keeper_plan {
    bool running;
    int64_t idle_ms; /* of the one to leave behind, or 0 */
    int leader;
};

/* At exit: restarts a running keeper's idle time, or finds out whether to leave one. */
struct keeper_plan keeper_renew(bool in_batch);

/* Starts gpufast-helper with one or two `words`, and then the plan. `keeps` is as in orphan.h. */
bool keeper_spawn_helper(struct keeper_plan plan, char *first, char *second,
                         const struct orphan *keeps);

/* Carries the plan out, unless the exit's helper does that. */
void keeper_leave(struct keeper_plan plan, bool helper_stays);

/* The helper's path, or NULL if it is not beside the library. */
char *helper_path(void);
