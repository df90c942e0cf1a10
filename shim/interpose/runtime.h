/* The hooks on a shared CUDA runtime. */
#ifndef GPUFAST_RUNTIME_H
#define GPUFAST_RUNTIME_H

#include "common/base.h"

bool runtime_is_hooked(const char *name);

/* For whenever an object may have been unloaded. */
void runtime_forget_bindings(void);

/* The stand-in for a hooked function that was looked up in a runtime's handle, as ctypes does. */
void *runtime_wrap(const char *name, void *real);

#endif
