#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
cp "$SHIM" .
run GPUFAST_LOG=1 LD_PRELOAD=./libgpufast.so static set:0 launch exit:5
status_is 5
has err "gpufast-helper is not beside the library"
