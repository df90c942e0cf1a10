/* A program may call exit or fork from a signal handler, and so come back into the shim. */
#pragma once

#include "common/base.h"

/* Blocks every signal in this thread, and gives the mask to restore. */
sigset_t signals_block(void);
void signals_restore(const sigset_t *mask);
#define BLOCK_SIGNALS() UNDONE_BY(signals_restore) sigset_t saved_mask = signals_block()

/* For work inside a call of the program's that is no cancellation point. */
int cancellation_disable(void);
void cancellation_restore(const int *state);
#define DISABLE_CANCELLATION() \
    UNDONE_BY(cancellation_restore) int saved_state = cancellation_disable()

/* Bit n-1 is signal n. This reaches the two that glibc keeps for itself too, which the functions
 * above unblock. Returns the old mask. */
uint64_t signals_set_mask(uint64_t blocked);

/* Remembers which signals this thread has blocked outside any handler. */
void signals_note_usual_mask(void);

/* Such a stack may be too small for any of the shim's work. */
bool signals_on_alternate_stack(void);

/* Whether this thread may be in a handler. The code that it interrupted may hold a lock of malloc
 * or of the driver, so the shim then calls neither, and waits for its threads only so long. */
bool signals_maybe_in_handler(void);
