/* One state machine and one thread per card, which makes the card's primary context.
 *
 *   NEW -> QUEUED -> STARTING -> SETTLED      "pending" is QUEUED or STARTING
 *
 * A card goes through it once: after a reset the program makes its contexts itself. A CUdevice is
 * the card's ordinal. */
#ifndef GPUFAST_CARDS_H
#define GPUFAST_CARDS_H

#include "base.h"

#include <cuda.h>

/* Why contexts must not be made in the background on this card, or NULL. */
const char *cards_obstacle(int card);

bool cards_is_settled(int card);
bool cards_any_pending(void);

/* Has the card's thread make its context. Gives false, and does nothing, for a settled card or
 * where no thread can be had. `heir`, if given, is the call site of the refused Retain that starts
 * it: the shim's reference stands for that one, and ends when that site takes its own. */
bool cards_start(int card, const void *heir);

/* Keeps flags to set once the context exists. Gives false if the card is not pending. */
bool cards_keep_flags(int card, unsigned flags);

/* `who` is for the log. */
void cards_wait(card_set wanted, const char *who);
void cards_wait_all(const char *who);

/* For exit: drops what has not begun, and sees every thread end. */
void cards_finish(void);

/* The program's own Retain and Reset. */
void cards_before_retain(int card);
void cards_after_retain(int card, CUcontext context, const void *caller);
void cards_after_reset(int card, bool dropped_a_reference);

void cards_note_primary(int card, CUcontext context);
bool cards_is_primary(CUcontext context);

/* The lock's part in a fork; see process.c. */
void cards_lock(void);
void cards_unlock(void);
void cards_forget_threads(void);

#endif
