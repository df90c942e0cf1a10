/* A standby becomes the process that was launched, in all that can be handed over. */
#ifndef GPUFAST_SHIM_STANDBY_TAKEOVER_H
#define GPUFAST_SHIM_STANDBY_TAKEOVER_H

#include "common/batch/protocol.h"

/* Before the driver starts: fills the low descriptor numbers, so that the driver's lie above them.
 */
bool takeover_reserve_descriptors(void);

/* All but the signals. Gives what could not be taken over, or NULL. */
const char *takeover(const struct message *job, const int *descriptors);

/* Last, since a signal may now end the process. */
void takeover_signals(const struct message *job);

#endif
