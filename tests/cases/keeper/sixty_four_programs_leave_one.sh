#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
for _ in {1..64}; do GPUFAST_KEEP=60 LD_PRELOAD=$SHIM static count & done | cat >out
until_true keeper_runs
until_true eval '[ "$(count calls cuInit)" -ge 65 ]'
sleep 0.3
gpufast keep --stop
counts out "count = 1" 64
counts calls cuInit 65
