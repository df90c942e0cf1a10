/* GPUFAST_SYNC: the scheduling flags of contexts and events, over what the program asks for. */
#ifndef GPUFAST_FLAGS_H
#define GPUFAST_FLAGS_H

#include "shim/core/hook.h"

extern const struct hook FLAG_HOOKS[];

#endif
