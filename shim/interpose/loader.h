/* The hooks on dlsym, dlopen and dlclose. */
#ifndef GPUFAST_LOADER_H
#define GPUFAST_LOADER_H

#include "shim/core/loaded/objects.h"

/* dlsym and dlopen act for whoever calls them (RTLD_NEXT, $ORIGIN). So each is an assembly stub
 * that asks its router here where to go, and jumps there with the caller's return address. */
dlsym_function loader_route_dlsym(void *handle, const char *name, const void *caller);
dlopen_function loader_route_dlopen(const char *name, int flags, const void *caller);

#endif
