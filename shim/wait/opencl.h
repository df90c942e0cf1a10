/* OpenCL's waits under `block` and `adaptive`. As in adaptive.h, the shim only waits first. */
#ifndef GPUFAST_OPENCL_H
#define GPUFAST_OPENCL_H

#include "shim/core/hook.h"

bool opencl_is_hooked(const char *name);

/* The hook for such a function, or NULL if the settings leave OpenCL alone. */
const struct hook *opencl_hook(const char *name);

#endif
