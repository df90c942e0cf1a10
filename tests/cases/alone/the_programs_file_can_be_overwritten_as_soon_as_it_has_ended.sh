#!/bin/bash
# Pinning starts threads, which on over four processors make the kernel's futex table grow.
# It runs alone, since whoever reads /proc/PID/maps holds the address space, and so the file.
. "$(dirname "$0")/../lib.sh"

needs_handoff
again_and_again() {
    for _ in {1..30}; do cp "$BUILD/sim/static" app && GPUFAST_LOG=1 LD_PRELOAD=$SHIM ./app "$@" && : >app || return; done
}
for steps in "set:0 launch" pin:64 "thread:sleep:0 pin:64"; do
    # shellcheck disable=SC2086
    run again_and_again $steps
    status_is 0
    counts err "exit: applied: a helper" 30
done
