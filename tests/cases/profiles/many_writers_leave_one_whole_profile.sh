#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for n in {1..60}; do SIM_LOG='' GPUFAST_LEVEL=fast LD_PRELOAD=$SHIM static streams:$((n % 4)) launch >/dev/null & done
wait
equal "$(find gpufast -type f | wc -l)" 1
fast static launch
has log "profile: applied"
