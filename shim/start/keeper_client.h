/* A GPU program's dealings with the keeper. */
#ifndef GPUFAST_KEEPER_CLIENT_H
#define GPUFAST_KEEPER_CLIENT_H

#include "common/base.h"

/* At exit: restarts the keeper's idle time, or leaves one behind for GPUFAST_KEEP. */
bool keeper_renew(void);

#endif
