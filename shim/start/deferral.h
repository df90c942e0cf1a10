/* Deferral. The real cudaSetDevice runs, with its cuDevicePrimaryCtxRetain refused, so the runtime
 * and the driver both learn the thread's card. The context is then made on a thread. */
#pragma once

#include "common/elf/static_runtime.h"
#include "shim/core/hook.h"
#include "shim/core/loaded/symbols.h"

extern const struct hook DEFERRAL_HOOKS[];

/* One CUDA runtime's functions, in the order of RUNTIME_NAMES. A cudaError_t is an int. */
union runtime {
    struct {
        int (*set_device)(int card);
        int (*set_device_flags)(unsigned flags);
        int (*get_device)(int *card);
        int (*peek_at_last_error)(void);
        int (*get_last_error)(void);
        int (*get_version)(int *version);
    };
    void *functions[RUNTIME_FUNCTIONS];
};

int deferral_set_device(const union runtime *runtime, int card);
int deferral_set_flags(const union runtime *runtime, unsigned flags);

/* Whether this thread is inside one of the two. */
bool deferral_under_way(void);

/* Calls `init`, the process's first cuInit, and meanwhile prepares what a deferral needs. */
CUresult deferral_init_driver(CUresult (*init)(unsigned), unsigned flags);

/* Sends a static runtime's cudaSetDevice and cudaSetDeviceFlags through the shim. It runs before
 * main, while no thread can be inside those functions. */
void redirect_static_runtime(const struct object *program);
