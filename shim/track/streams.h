/* Counts the streams that need a hardware queue, and notes work that may wait for other streams. */
#pragma once

#include "shim/core/hook.h"
#include "shim/core/loaded/objects.h"

extern const struct hook STREAM_HOOKS[];

/* A watcher for a driver function that takes a stream, or NULL for one that takes none. `name` is
 * as for hooks_wrap. */
const struct hook *streams_hook(const char *name, const void *real);

/* A hook that makes such a function take turns (turns.h), or NULL for one that gives no work. */
const struct hook *streams_turn_hook(const char *name, const void *real);

/* In such a watcher: the stream, never 0. */
CUstream streams_watched(const uintptr_t *arguments);
enum { IN_LAUNCH_CONFIG = 98, NO_ARGUMENT = 99 }; /* values of a hook's `argument` */

/* Notes NCCL, NVSHMEM and UCX. Each counts as used, unless its first use would show in
 * streams_see_lookup and the process has no peer to use it with. */
void streams_look_at(const struct object *library);

/* The code at `caller` asks dlsym for a function of CUDA. */
void streams_see_lookup(const void *caller);
