/* What the gate does for each driver function: which contexts it waits for, and which hook runs. */
#ifndef GPUFAST_HOOKS_H
#define GPUFAST_HOOKS_H

#include "base.h"

#include <cuda.h>

enum wait_rule {
    WAIT_ALL,
    WAIT_OWN_CARD,
    WAIT_CURRENT, /* like WAIT_OWN_CARD, except inside cudaSetDevice */
    WAIT_NONE,
    WAIT_NEVER /* works before cuInit, so it does not even wait for an early start */
};

/* Lists of these end with an empty row. A row has a body or a watcher. */
struct hook {
    const char *symbol;
    any_function body; /* runs instead of the symbol, whose signature it has */
    void (*watcher)(const uintptr_t *arguments); /* runs before it; see gate_argument */
    bool any_version;
    bool per_thread;   /* for this symbol, stream 0 is the thread's own */
    unsigned argument; /* the one that the watcher is about */
    void *_Atomic real;
};

#define HOOK(symbol, function)                   \
    {                                            \
        symbol, .body = (any_function)(function) \
    }
#define WATCH(name, function)                            \
    {                                                    \
        name, .watcher = (function), .any_version = true \
    }

/* A function and its variant for the per-thread default stream. */
#define WATCH_VARIANTS(name, suffix, function, position)                               \
    {name, .watcher = (function), .argument = (position)},                             \
    {                                                                                  \
        name suffix, .watcher = (function), .argument = (position), .per_thread = true \
    }

struct treatment {
    const struct hook *hook;
    enum wait_rule wait;
};

/* In a hook: the stream that `stream` stands for, never 0. */
CUstream hook_stream(CUstream stream);

/* In a hook: the real function, which has the hook's own type. */
#define REAL(hook) ((__typeof__(hook) *)gate_target())

extern struct hook CONTEXT_HOOKS[];
extern struct hook HOLDINGS_HOOKS[];
extern struct hook POLICY_HOOKS[];
extern struct hook ADAPTIVE_HOOKS[];
extern struct hook COPY_HOOKS[];
extern struct hook USAGE_HOOKS[];

/* Finds each hook's symbol in the driver. */
void hooks_locate(void);

/* `name` may be a symbol, or a name without its version as cuGetProcAddress takes it. */
struct treatment hooks_treatment(const char *name, const void *real);

#endif
