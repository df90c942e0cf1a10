/* GPUFAST_SYNC. Under `adaptive`, and for OpenCL, the shim waits in its own way first. The
 * program's call then runs as it is, finds little left to wait for, and gives the result, the error
 * and the side effects. */
#pragma once

#include "shim/core/hook.h"

/* The scheduling flags of events and of existing contexts, over what the program asks for. */
extern const struct hook FLAG_HOOKS[];

extern const struct hook ADAPTIVE_HOOKS[];
extern const struct hook COPY_HOOKS[];

/* Waits for the work that is in the stream now, if its card is adaptive. `stream` is not 0. */
void adaptive_await_stream(CUstream stream);

void adaptive_note_event(CUevent event, int card);

bool opencl_is_hooked(const char *name);

/* The hook for such a function, or NULL if the settings leave OpenCL alone. */
const struct hook *opencl_hook(const char *name);
