/* The main program's own file. */
#ifndef GPUFAST_SHIM_START_PROGRAM_H
#define GPUFAST_SHIM_START_PROGRAM_H

#include "shim/core/symbols.h"

/* Whether it holds CUDA code, or is linked with a runtime or the driver. */
bool program_shows_cuda(const struct object *program);

#endif
