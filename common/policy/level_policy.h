/* What GPUFAST_LEVEL and a profile choose. A `why_no` is the reason against, or CAUSE_NONE. */
#pragma once

#include "common/causes.h"
#include "common/profile/profile.h"
#include "common/system/host.h"

enum { DEFAULT_QUEUES = 8, LONG_RUN_SECONDS = 10, WORK_FIRST_MS = 5, MUCH_WORK_FIRST_MS = 50 };
/* A run with so many more streams than any before it is still safe. docs/performance.md has the
 * price. */
enum { SPARE_QUEUES = 1 };
enum { BRIEF_KEEPER_MS = 3000 }; /* the idle time at the level `default` */

/* For how long a keeper stays when it is idle. 0: none is left. */
int64_t keeper_time_ms(const struct settings *settings, bool in_job);

struct start_facts {
    enum level level;
    const struct profile *profile; /* NULL: not known */
    bool complete;                 /* as profile_is_complete says */
    struct host_cards cards;
    bool wants_all_queues;
    bool mps;
    bool has_rank;
    bool may_have_peers; /* needed only if the profile has could_communicate */
};

struct start_plan {
    int queues;      /* for CUDA_DEVICE_MAX_CONNECTIONS; 0 leaves it alone */
    int copy_queues; /* for CUDA_DEVICE_MAX_COPY_CONNECTIONS; likewise */
    card_set cards;
    int works_first;
    bool asks_free_memory;
    enum cause why_no_queues;
    enum cause why_no_copy_queues;
    enum cause why_no_cards;
    enum cause why_no_early;
    enum cause why_no_standby;  /* one with a started driver */
    enum cause why_no_template; /* for Python, whose standbys need no driver */
};

struct start_plan start_plan_for(const struct start_facts *facts);

/* The parts of it by which a run sees that it has outgrown its queues. */
int queues_needed(const struct profile *profile); /* one for each stream, with none to spare */
enum cause why_streams_may_wait(const struct profile *profile);
enum cause why_no_fewer_copy_queues(const struct profile *profile);
