#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed SIM_CONTEXT_MS=2000 GPUFAST_LOG=debug static set:0 churn:3000
has out "churn:3000 = 0"
has err "a change of the environment waits"
