/* GPUFAST_SYNC=adaptive. The shim waits in its own way first. The program's call then runs as it
 * is, finds little left to wait for, and gives the result, the error and the side effects. */
#ifndef GPUFAST_ADAPTIVE_H
#define GPUFAST_ADAPTIVE_H

#include "shim/core/hook.h"

extern const struct hook ADAPTIVE_HOOKS[];
extern const struct hook COPY_HOOKS[];

/* Waits for the work that is in the stream now, if its card is adaptive. `stream` is not 0. */
void adaptive_await_stream(CUstream stream);

void adaptive_note_event(CUevent event, int card);

#endif
