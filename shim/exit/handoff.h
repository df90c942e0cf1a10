/* The hand-off. Most of a CUDA exit is the kernel's last close of the driver's descriptors, so a
 * helper holds them until the program is gone, and pays for it. */
#ifndef GPUFAST_HANDOFF_H
#define GPUFAST_HANDOFF_H

#include "shim/start/keeper_client.h"

/* With `everything`, the helper also takes the descriptor that keeps the address space alive. */
bool handoff(bool everything, struct keeper_plan keeper);

#endif
