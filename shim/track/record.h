/* Whether each mechanism was applied in this process, and why. */
#pragma once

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
    MECHANISM_KERNELS,
    MECHANISM_COPIES,
    MECHANISM_QUICK_EXIT,
    MECHANISM_COUNT
};

struct outcome {
    bool applied;
    enum cause cause;   /* CAUSE_NONE while the mechanism has had no occasion */
    const char *detail; /* or "" */
};

extern const char *const MECHANISM_NAMES[MECHANISM_COUNT];

/* What they have achieved, for the estimate of the time saved; see struct savings_facts. */
extern struct gains {
    _Atomic int64_t cold_start_ns;
    _Atomic int64_t pinning_ns;
    _Atomic size_t pinned_bytes;
    _Atomic int queues; /* these two: the limits that the driver has taken, or 0 */
    _Atomic int copy_queues;
} gains;

/* The first cause to skip stands, until the mechanism is applied once. */
void record_outcome(enum mechanism mechanism, bool applied, enum cause cause);

/* What follows the cause's sentence. One thread at a time. */
void record_detail(enum mechanism mechanism, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For a standby the last cause stands, and `detail` may be NULL. */
void record_standby(enum cause cause, const char *detail);
void record_imports(enum cause cause, const char *detail);

/* For a Python run that is served: why the launch's first attempt failed, or CAUSE_NONE. */
void record_first_attempt(enum cause cause, const char *detail);
struct outcome first_attempt(void);

void record_forget(enum mechanism mechanism);
struct outcome outcome_of(enum mechanism mechanism);

/* The cause's sentence, and the detail after it. The next call overwrites it. */
const char *outcome_text(struct outcome outcome);
