/* Sends a static runtime's cudaSetDevice and cudaSetDeviceFlags through the shim. */
#ifndef GPUFAST_REDIRECT_H
#define GPUFAST_REDIRECT_H

#include "shim/core/loaded/symbols.h"

/* Runs before main, while no thread can be inside those functions. */
void redirect_static_runtime(const struct object *program);

#endif
