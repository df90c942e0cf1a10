/* The gate: a stub in front of every driver function. While no context is under way it only jumps
 * on. Otherwise it first waits for the contexts that the call may need. */
#ifndef GPUFAST_GATE_H
#define GPUFAST_GATE_H

/* Shared with the assembly. Exported stubs take the entries that follow the pool's. */
#define GATE_POOL_SIZE 1536
#define GATE_STUB_SIZE 16
#define GATE_ENTRY_SHIFT 5

/* The stub's frame: the argument registers first, and the stack's arguments so many words on. */
#if defined(__x86_64__)
#define GATE_REGISTERS 6
#define GATE_STACK_WORD 16
#else
#define GATE_REGISTERS 8
#define GATE_STACK_WORD 20
#endif

#ifndef __ASSEMBLER__
#include "hooks.h"

/* While this is not 0, every call goes through gate_enter. */
extern _Atomic int gate_holds;

/* The gated stand-in for a driver function that was looked up by `name`. */
void *gate_wrap(const char *name, void *real);

/* A stand-in that runs `hook` and waits for nothing. Gives `real` if none is left. */
void *gate_wrap_hook(void *real, const struct hook *hook);

/* The hook that is starting on this thread, and the real function behind it. A hook asks first. */
const struct hook *gate_hook(void);
any_function gate_target(void);

/* A pointer or an integer among a watcher's arguments. */
static inline uintptr_t gate_argument(const uintptr_t *arguments, unsigned index)
{
    return arguments[index < GATE_REGISTERS ? index : GATE_STACK_WORD + index - GATE_REGISTERS];
}

/* Called by the stubs. Gives the function to jump to. */
any_function gate_enter(unsigned index, const void *caller, const uintptr_t *arguments);

/* Some calls reach the driver unseen. From then on nothing is deferred or handed off. */
void gate_note_bypass(const char *reason);
const char *gate_bypass(void);
#endif

#endif
