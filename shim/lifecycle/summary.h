/* What a run tells at its end: what was saved, or why nothing was. */
#pragma once

#include "common/policy/savings.h"
#include "shim/core/state/timing.h"

/* What the shim saved this process, whose contexts ended in that way. */
struct savings summary_savings(const struct timing *timing, enum exit_action exit);

/* For GPUFAST_LOG=summary. */
void summary_print(const struct timing *timing, struct savings saved);

/* Adds the run to what gpufast batch and gpufast status count. */
void summary_tell_batch(const struct timing *timing, struct savings saved);
