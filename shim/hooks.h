/* What the gate does for each driver function: which contexts it waits for, and which hook runs. */
#ifndef GPUFAST_HOOKS_H
#define GPUFAST_HOOKS_H

#include "base.h"

enum wait_rule {
    WAIT_ALL,
    WAIT_OWN_CARD,
    WAIT_CURRENT, /* like WAIT_OWN_CARD, except inside cudaSetDevice */
    WAIT_NONE
};

struct treatment {
    any_function hook;
    enum wait_rule wait;
    bool only_watches; /* the hook takes no arguments, and the real function runs after it */
};

/* Lists of these end with an empty row. */
struct hook {
    const char *symbol;
    any_function body;
    bool only_watches;
    void *_Atomic real;
};

/* Runs instead of one exported symbol, whose signature it has. */
#define HOOK(symbol, body) {symbol, (any_function)(body), false, NULL}
/* Runs before every version of a function. */
#define WATCH(name, body) {name, body, true, NULL}

/* In a hook: the real function, which has the hook's own type. */
#define REAL(hook) ((__typeof__(hook) *)gate_target())

extern struct hook CONTEXT_HOOKS[];
extern struct hook HOLDINGS_HOOKS[];

/* Finds each hook's symbol in the driver. */
void hooks_locate(void);

/* `name` may be a symbol, or a name without its version as cuGetProcAddress takes it. */
struct treatment hooks_treatment(const char *name, const void *real);

#endif
