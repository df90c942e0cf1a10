#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CONTEXT_MS=10
each_scenario "same SIM_CARDS=3 SIM_GLOBAL_LOCK=1 GPUFAST_EXIT=reset static"

# On a lazy runtime, the random steps' driver calls race with the first use even in stock.
on_cuda_11() { [[ $* == *random* ]] || same SIM_RUNTIME=11080 GPUFAST_EXIT=handoff shared "$@"; }
each_scenario on_cuda_11
