/* The hand-off. Most of a CUDA exit is the kernel's last close of the driver's descriptors, so a
 * helper holds them until the program is gone, and pays for it. */
#ifndef GPUFAST_HANDOFF_H
#define GPUFAST_HANDOFF_H

#include "common/base.h"

/* With `everything`, the helper also takes the descriptor that keeps the address space alive. */
bool handoff(char *helper, bool everything);

#endif
