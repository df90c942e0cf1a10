/* GPUFAST_SYNC: the scheduling flags of contexts and events, over what the program asks for. */
#ifndef GPUFAST_POLICY_H
#define GPUFAST_POLICY_H

#include "settings.h"

enum sync_policy policy_of(int card);

/* Whether some card has any policy but `app`, and whether some card has this one. */
bool policy_any(void);
bool policy_in_use(enum sync_policy policy);

/* The context flags to use in the place of the program's. Invalid ones stay, to fail as before. */
unsigned policy_flags(int card, unsigned flags);

/* Comes before every Retain, since a reset and the last Release clear the flags. */
void policy_apply(int card);

#endif
