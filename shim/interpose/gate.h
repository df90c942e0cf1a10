/* The gate: a stub in front of every driver function. While no context is under way it only jumps
 * on. Otherwise it first waits for the contexts that the call may need. */
#pragma once

/* Shared with the assembly. */
#define GATE_POOL_SIZE 4096
#define GATE_STUB_SIZE 16
#define GATE_ENTRY_SHIFT 5

#ifndef __ASSEMBLER__
#include "shim/core/hook.h"

enum wait_rule {
    WAIT_ALL,
    WAIT_OWN_CARD,
    WAIT_CURRENT, /* like WAIT_OWN_CARD, except inside cudaSetDevice */
    WAIT_NONE,
    WAIT_DRIVER, /* like WAIT_NONE, but it may work before cuInit */
    WAIT_NEVER,  /* works before cuInit, so it does not even wait for an early start */
    WAIT_INNER   /* only another stub leads here */
};

/* A stub that waits by the rule, runs `hook` if there is one, and goes on to `next`. Gives `next`
 * if no stub is left. */
void *gate_stub(void *next, const struct hook *hook, enum wait_rule wait);

/* The function that a stub leads to in the end. Any other address stays as it is. */
const void *gate_real(const void *address);

/* The stub to give the program in the place of the driver's function `real`. `name` may be a
 * symbol, or a name without its version as cuGetProcAddress takes it. */
void *hooks_wrap(const char *name, void *real);

/* Called by the stubs. Gives the function to jump to. */
any_function gate_enter(unsigned index, const void *caller, const uintptr_t *arguments);
#endif
