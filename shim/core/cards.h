/* Each card's primary context, made by a task. That happens at most once for a card: after a reset
 * the program makes its contexts itself. A CUdevice is the card's ordinal. */
#pragma once

#include "common/causes.h"

#include <cuda.h>

/* Why contexts must not be made in the background on this card, or CAUSE_NONE. */
enum cause cards_why_not(int card);

/* Whether the card's context has been made, by anyone, or never will be by the shim. */
bool cards_is_done(int card);
bool cards_any_pending(void);

/* Starts cuDevicePrimaryCtxRetain on a thread. Gives false if the card is done or there is no
 * thread. `on_behalf_of` is NULL, or the call site of the runtime whose own call was refused: the
 * shim releases its reference when that site retains the context itself. */
bool cards_start(int card, const void *on_behalf_of);

/* The same for a context that the program has not asked for. Until it does, the context reads as
 * inactive, and from then on the program's references alone keep it. */
bool cards_start_ahead(int card);
bool cards_started_ahead(int card);

/* Gives up the contexts that were started ahead, and that the program has not retained. */
void cards_release_unclaimed(void);

/* Keeps flags to set once the context exists, since cuDevicePrimaryCtxSetFlags blocks until then.
 * Gives false if the card is not pending, or the call might fail: the caller then makes it. */
bool cards_keep_flags(int card, unsigned flags);

/* `who` is for the log. */
void cards_wait(card_set wanted, const char *who);
void cards_wait_all(const char *who);

/* With a deadline as for task_wait. */
void cards_wait_until(card_set wanted, const char *who, int64_t deadline);

/* For exit: drops what has not begun, and waits for the rest. */
void cards_finish(int64_t deadline);
/* With `anew`, the child will have a driver of its own, and so may have contexts made. */
void cards_reset_in_child(bool anew);

/* The program's own cuDevicePrimaryCtxRetain and cuDevicePrimaryCtxReset. */
void cards_before_retain(int card);
void cards_after_retain(int card, CUcontext context, const void *caller);
void cards_after_reset(int card, bool dropped_a_reference);

void cards_note_primary(int card, CUcontext context);
bool cards_is_primary(CUcontext context);
