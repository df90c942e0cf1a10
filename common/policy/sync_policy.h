/* What GPUFAST_SYNC means for each card. */
#ifndef GPUFAST_SYNC_POLICY_H
#define GPUFAST_SYNC_POLICY_H

#include "common/settings/settings.h"

enum sync_policy sync_policy_of(const struct settings *settings, int card);
bool sync_policy_in_use(const struct settings *settings, enum sync_policy policy);

/* The context flags to use in the place of the program's. Invalid ones stay, to fail as before. */
unsigned sync_context_flags(const struct settings *settings, int card, unsigned flags);

#endif
