/* What a feature needs to hook driver functions. interpose/hooks.c has the table of features. */
#pragma once

/* The frame of a stub in interpose/arch has the argument registers first, and the stack's
 * arguments so many words on. */
#if defined(__x86_64__)
#define HOOK_REGISTERS 6
#define HOOK_STACK_WORD 16
#else
#define HOOK_REGISTERS 8
#define HOOK_STACK_WORD 20
#endif

#include "common/base.h"

#include <cuda.h>

/* A flag or a count that any thread may raise, without a lock. */
typedef _Atomic uint64_t fact;

/* A feature's list of these ends with an empty row. A row has a body or a watcher. */
struct hook {
    const char *symbol;
    any_function body; /* runs instead of the symbol, whose signature it has */
    void (*watcher)(const uintptr_t *arguments); /* runs before it; see hook_argument */
    bool any_version;
    bool per_thread;   /* for this symbol, stream 0 is the thread's own */
    unsigned argument; /* the one that the watcher is about */
    fact *fact;        /* for SET, and for track/usage.h's NOTE */
};

/* clang-format off */
#define HOOK(symbol, function) {symbol, .body = (any_function)(function)}
#define HOOK_ANY_VERSION(name, function) {name, .body = (any_function)(function), .any_version = true}
#define WATCH(name, function) {name, .watcher = (function), .any_version = true}
#define SET(name, flag) {name, .watcher = hook_set_fact, .any_version = true, .fact = &(flag)}

/* A function and its variant for the per-thread default stream. */
#define WATCH_VARIANTS(name, suffix, function, position) \
    {name, .watcher = (function), .argument = (position)}, \
    {name suffix, .watcher = (function), .argument = (position), .per_thread = true}
/* clang-format on */

/* The call that is starting on this thread. A later one replaces it, so a hook reads it first. */
struct hooked_call {
    const struct hook *row;
    any_function next;  /* the next feature's hook, or else the real function */
    const void *caller; /* the program's call site */
};
extern THREAD_LOCAL struct hooked_call hooked_call;

/* In a body: the function to pass the call on to, which has the body's own type. */
#define NEXT(body) ((__typeof__(body) *)hooked_call.next)

static inline void hook_set_fact(const uintptr_t *arguments)
{
    (void)arguments;
    *hooked_call.row->fact = 1;
}

/* A pointer or an integer among a watcher's arguments. */
static inline uintptr_t hook_argument(const uintptr_t *arguments, unsigned index)
{
    return arguments[index < HOOK_REGISTERS ? index : HOOK_STACK_WORD + index - HOOK_REGISTERS];
}

/* In a hook: the stream that `stream` stands for, never 0. */
static inline CUstream hook_stream(CUstream stream)
{
    return stream ? stream : hooked_call.row->per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}
