/* All of the shim's locks, and their order.
 *
 * The loader's locks and the driver's come first: no code calls either while it holds one of these.
 * No code holds two of these at once, and none is held across a fork. Signals are blocked while
 * one is held, because a handler may call exit or fork, which come back into the shim. */
#ifndef GPUFAST_LOCK_H
#define GPUFAST_LOCK_H

enum lock_name {
    LOCK_STATE,   /* small tables and counters; nothing is called under it */
    LOCK_HEAP,    /* what calls malloc; exit and fork never take it, as malloc may be interrupted */
    LOCK_PROFILE, /* the profile and its file */
    LOCK_COUNT
};

void lock_take(enum lock_name name);
void lock_release(enum lock_name name);

/* A lock's holder may be a thread that the child does not have. */
void locks_reset_in_child(void);

#endif
