/* The hooks on a shared CUDA runtime. */
#ifndef GPUFAST_RUNTIME_H
#define GPUFAST_RUNTIME_H

#include "base.h"

bool runtime_is_hooked(const char *name);

/* The stand-in for a hooked function that was looked up in a runtime's handle, as ctypes does. */
void *runtime_wrap(const char *name, void *real);

#endif
