#!/bin/bash
# gcc's sanitizers cannot cope with the widest address randomisation, nor see the loader's locks.
. "$(dirname "$0")/../lib.sh"

echo race:ld-linux >unseen
export TSAN_OPTIONS=suppressions=$PWD/unseen SIM_CARDS=4 SIM_CONTEXT_MS=3 SIM_LOG=
clean() {
    run setarch -R env LD_LIBRARY_PATH="$built/sim" LD_PRELOAD="$built/libgpufast.so" "$@"
    lacks err Sanitizer
    status_is 0
}
for built in "$BUILD"/{address,thread}; do
    for seed in {1..12}; do
        for program in static shared; do
            clean GPUFAST_EXIT="$( ((seed > 6)) && echo reset)" GPUFAST_LOG=1 "$built/sim/$program" "random:$seed" set:0 pin:1 unpin
            has err "defer: applied"
        done
    done
    for steps in 'launch fed' capture-beside-wait 'sleep:2 churn:9 launch' exit; do
        # shellcheck disable=SC2086
        clean GPUFAST_SYNC=adaptive GPUFAST_EARLY=on "$built/sim/shared" $steps
    done
done
