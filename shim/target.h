/* Which programs get the early start. The shells and tools around one inherit its variables. */
#ifndef GPUFAST_TARGET_H
#define GPUFAST_TARGET_H

#include "program.h"

bool target_wants_early_start(const struct program *program);

#endif
