#!/bin/bash
# Usage: signals.sh BUILD RUNS. Fires a signal at a seeded random time at a program whose handler
# calls exit or fork, on the simulated driver. Every run must end with the handler's status.
build=$(realpath "$1") runs=$2
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
settings=(GPUFAST_CARDS=all GPUFAST_EARLY=on GPUFAST_EXIT=reset "GPUFAST_REPORT=$reports" GPUFAST_SYNC=block
    GPUFAST_LOG=debug GPUFAST=on)
export LD_LIBRARY_PATH=$build/sim SIM_CARDS=3 SIM_INIT_MS=2 SIM_CONTEXT_MS=5 GPUFAST_KEEP=0
unset SIM_LOG # the log's fopen calls malloc

lane() { # FIRST_SEED
    for ((seed = $1; seed < runs; seed += 4)); do
        setting=${settings[seed % ${#settings[@]}]}
        timeout -s KILL 20 env "$setting" LD_PRELOAD="$build/libgpufast.so" "$build/sim/interrupted" "$seed" 2>/dev/null
        status=$?
        [ $status = 7 ] || echo "FAIL: seed $seed with $setting gave $status"
    done
}
failures=$(for first in 0 1 2 3; do lane $first & done)
[ -z "$failures" ] || echo "$failures"
echo "$runs runs with a signal: $(grep -c FAIL <<<"$failures") failures"
[ -z "$failures" ]
