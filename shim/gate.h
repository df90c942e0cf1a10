/* The gate: a stub in front of every driver function. While no context is under way it only jumps
 * on. Otherwise it first waits for the contexts that the call may need. */
#ifndef GPUFAST_GATE_H
#define GPUFAST_GATE_H

/* Shared with the assembly. Exported stubs take the entries that follow the pool's. */
#define GATE_POOL_SIZE 1536
#define GATE_STUB_SIZE 16
#define GATE_ENTRY_SHIFT 5

#ifndef __ASSEMBLER__
#include "base.h"

/* While this is not 0, every call goes through gate_enter. */
extern _Atomic int gate_holds;

/* The gated stand-in for a driver function that was looked up by `name`. */
void *gate_wrap(const char *name, void *real);

/* A stand-in that runs `hook` and waits for nothing. Gives `real` if none is left. */
void *gate_wrap_hook(void *real, any_function hook);

/* The real function behind the hook that is starting on this thread. A hook asks first of all. */
any_function gate_target(void);

/* Called by the stubs. Gives the function to jump to. */
any_function gate_enter(unsigned index, const void *caller);

/* Some calls reach the driver unseen. From then on nothing is deferred or handed off. */
void gate_note_bypass(const char *reason);
const char *gate_bypass(void);
#endif

#endif
