/* Whether each mechanism was applied in this process, and why. */
#ifndef GPUFAST_RECORD_H
#define GPUFAST_RECORD_H

#include "common/causes.h"

enum mechanism {
    MECHANISM_REDIRECT,
    MECHANISM_DEFER,
    MECHANISM_CARDS,
    MECHANISM_EXIT,
    MECHANISM_EARLY,
    MECHANISM_KEEP,
    MECHANISM_SYNC,
    MECHANISM_PROFILE,
    MECHANISM_QUEUES,
    MECHANISM_STANDBY,
    MECHANISM_PINNED,
    MECHANISM_IMPORTS,
    MECHANISM_COUNT
};

struct outcome {
    bool applied;
    const char *reason; /* a literal; NULL while the mechanism has had no occasion */
};

extern const char *const MECHANISM_NAMES[MECHANISM_COUNT];

/* The first reason to skip stands, until the mechanism is applied once. */
void record_outcome(enum mechanism mechanism, bool applied, const char *reason);
/* The same for the standby, with a detail or NULL. The last stands. */
void record_standby(enum cause cause, const char *detail);
void record_imports(enum cause cause, const char *detail);
enum cause standby_cause(const char **detail);

void record_forget(enum mechanism mechanism);
struct outcome outcome_of(enum mechanism mechanism);

#endif
