#!/bin/bash
. "$(dirname "$0")/../lib.sh"

second_run() { fresh && logged GPUFAST_LEVEL=fast "$@" && logged GPUFAST_LEVEL=fast "$@"; }

second_run static sleep:20 launch
has err "early: applied"
second_run GPUFAST_EARLY=off static sleep:20 launch
lacks err "early: applied"
second_run SIM_CARDS=2 static sleep:20 launch
has err "early: skipped: it could still choose another card"
second_run SIM_CARDS=2 GPUFAST_LEVEL=max static sleep:20 launch
has err "early: applied"
second_run static sleep:20 fork:sleep:1 launch
has err "early: skipped: it forks"
second_run static sleep:20 putenv:CUDA_LAUNCH_BLOCKING=1 launch
has err "early: skipped: it changes CUDA variables"
