#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed SIM_CONTEXT_MS=500 GPUFAST_LOG=debug static set:0 putenv:CUDA_X=1
has err "a change of the environment waits"
