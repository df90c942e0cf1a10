#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
cp "$SHIM" .
echo junk >gpufast-helper && chmod +x gpufast-helper
run GPUFAST_LOG=1 LD_PRELOAD=./libgpufast.so static set:0 launch
has out "launch = 1"
has err "the helper could not be started"
