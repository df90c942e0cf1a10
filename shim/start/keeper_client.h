/* A GPU program's dealings with the keeper. */
#ifndef GPUFAST_KEEPER_CLIENT_H
#define GPUFAST_KEEPER_CLIENT_H

#include "common/base.h"

/* At the driver's start: a keeper is not idle while this process lives. */
void keeper_mark_in_use(void);

/* At exit: restarts the keeper's idle time, or leaves one behind for GPUFAST_KEEP. */
bool keeper_renew(void);

#endif
