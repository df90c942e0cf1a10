/* The hooks on a shared CUDA runtime. */
#ifndef GPUFAST_SHIM_INTERPOSE_RUNTIME_H
#define GPUFAST_SHIM_INTERPOSE_RUNTIME_H

#include "common/base.h"

bool runtime_is_hooked(const char *name);

/* The stub for such a function. It defers in the very runtime that `real` belongs to. */
void *runtime_wrap(const char *name, void *real);

#endif
