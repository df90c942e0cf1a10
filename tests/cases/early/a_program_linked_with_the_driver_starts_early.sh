#!/bin/bash
. "$(dirname "$0")/../lib.sh"

early SIM_CONTEXT_MS=20 GPUFAST_LOG=1 linked
has out $'3 0 0 0 0 0 0\n'
has err "early: applied"
