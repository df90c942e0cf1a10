#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_container
run "${CONTAINER[@]}" env GPUFAST_LOG=1 LD_PRELOAD="$SHIM" static set:0
has err "no process would reap"
