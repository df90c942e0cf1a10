/* What a run needs, for its profile and its report. The hooks are in place only for those two. */
#ifndef GPUFAST_SHIM_TRACK_USAGE_H
#define GPUFAST_SHIM_TRACK_USAGE_H

#include "common/profile/profile.h"
#include "shim/core/hook.h"

extern const struct hook USAGE_HOOKS[];

/* The rows of a feature that wants `watcher` to see each call that gives a stream work. */
/* clang-format off */
#define WATCH_WORK(watcher) \
    WATCH_VARIANTS("cuLaunchKernel", "_ptsz", watcher, 8), \
    WATCH_VARIANTS("cuLaunchCooperativeKernel", "_ptsz", watcher, 8), \
    WATCH_VARIANTS("cuLaunchKernelEx", "_ptsz", watcher, IN_LAUNCH_CONFIG), \
    WATCH_VARIANTS("cuMemsetD8Async", "_ptsz", watcher, 3), \
    WATCH_VARIANTS("cuLaunchHostFunc", "_ptsz", watcher, 0), \
    WATCH_VARIANTS("cuGraphLaunch", "_ptsz", watcher, 1)
#define WATCH_COPIES(watcher) \
    WATCH_VARIANTS("cuMemcpyAsync", "_ptsz", watcher, 3), \
    WATCH_VARIANTS("cuMemcpyHtoDAsync_v2", "_ptsz", watcher, 3), \
    WATCH_VARIANTS("cuMemcpyDtoHAsync_v2", "_ptsz", watcher, 3), \
    WATCH_VARIANTS("cuMemcpyDtoDAsync_v2", "_ptsz", watcher, 3), \
    WATCH_VARIANTS("cuMemcpy2DAsync_v2", "_ptsz", watcher, 1), \
    WATCH_VARIANTS("cuMemcpy3DAsync_v2", "_ptsz", watcher, 1), \
    WATCH_VARIANTS("cuMemcpyPeerAsync", "_ptsz", watcher, 5)
/* clang-format on */
enum { IN_LAUNCH_CONFIG = 99 };

/* In such a watcher: the stream, never 0. */
CUstream usage_watched_stream(const uintptr_t *arguments);

void usage_note_fork(void);
void usage_note_blind_close(void);
void usage_note_driver(int version, int visible_cards);

/* `value` is NULL where the variable is removed. `name` may go on with "=". */
void usage_note_variable(const char *name, const char *value);

/* The program has linked or looked up this driver function by name. */
void usage_note_function(const char *name);
bool usage_may_create_contexts(void);

/* This run so far. */
struct profile usage_now(void);

/* Grows whenever the run shows that it needs more queues. */
unsigned usage_growth(void);

#endif
