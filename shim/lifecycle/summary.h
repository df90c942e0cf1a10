/* GPUFAST_LOG=summary: what was saved, or why nothing was. */
#ifndef GPUFAST_SUMMARY_H
#define GPUFAST_SUMMARY_H

#include "common/policy/savings.h"
#include "shim/core/state/timing.h"

/* What the shim saved this process, whose contexts ended in that way. */
struct savings summary_savings(const struct timing *timing, enum exit_action exit);

void summary_print(const struct timing *timing, struct savings saved);

/* Adds the run to what gpufast batch and gpufast status count. */
void summary_tell_batch(struct savings saved);

#endif
