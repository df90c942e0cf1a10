/* The keeper: a process that has started the driver and does nothing else. While it lives, the
 * kernel need not register the cards again for each program. */
#ifndef GPUFAST_KEEPER_H
#define GPUFAST_KEEPER_H

#include "common/base.h"

/* Keeps until a signal, or until no program has run for `idle_ms`, or the process `leader` has
 * ended; either may be 0 for never. It lets go of stdout and stderr once it is ready. Gives 0 also
 * if another keeper is there, and 1 on failure. */
int keeper_run(int64_t idle_ms, int leader);

#endif
