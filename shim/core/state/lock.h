/* All of the shim's locks, and their order.
 *
 *   1. the loader's lock, which dlopen holds while constructors run, and the driver's locks
 *   2. the lock of dl_iterate_phdr
 *   3. the pthread_once in config.c, which is the only one
 *   4. LOCK_PROFILE
 *   5. one of the other two
 *
 * No code takes an earlier one while it holds a later one, and none is held across a fork. Signals
 * are blocked from 3 on, because a handler may call exit or fork, which come back into the shim. */
#pragma once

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
