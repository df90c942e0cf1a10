/* A GPU program's dealings with the keeper. */
#ifndef GPUFAST_KEEPING_H
#define GPUFAST_KEEPING_H

#include "base.h"

/* At the driver's start: a keeper is not idle while this process lives. */
void keeping_begin(void);

/* At exit: restarts the keeper's idle time, or leaves one behind for GPUFAST_KEEP. */
bool keeping_end(void);

#endif
