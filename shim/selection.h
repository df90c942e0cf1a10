/* Deferral. The real cudaSetDevice runs, with its Retain refused, so the runtime and the driver
 * both learn the thread's card. The context is then made on the card's thread. */
#ifndef GPUFAST_SELECTION_H
#define GPUFAST_SELECTION_H

#include "base.h"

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
    void *functions[6];
};

enum { RUNTIME_SET_DEVICE, RUNTIME_SET_DEVICE_FLAGS, RUNTIME_HOOKED, RUNTIME_FUNCTIONS = 6 };

#define RUNTIME_NAMES                                                                  \
    {                                                                                  \
        "cudaSetDevice", "cudaSetDeviceFlags", "cudaGetDevice", "cudaPeekAtLastError", \
            "cudaGetLastError", "cudaRuntimeGetVersion"                                \
    }

int selection_set_device(const union runtime *runtime, int card);
int selection_set_flags(const union runtime *runtime, unsigned flags);

/* Whether this thread is inside one of the two. */
bool selection_under_way(void);

/* Asked by the Retain hook: true if this Retain is to fail so that a thread can repeat it. */
bool selection_refuses(int card, const void *caller);

#endif
