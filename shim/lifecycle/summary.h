/* GPUFAST_LOG=summary: what was saved, or why nothing was. */
#ifndef GPUFAST_SUMMARY_H
#define GPUFAST_SUMMARY_H

#include "shim/core/state/timing.h"

void summary_print(const struct timing *timing);

#endif
