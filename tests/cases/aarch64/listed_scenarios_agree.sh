#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CONTEXT_MS=10 SIM_CARDS=2
agrees() {
    local stock
    emulated "" "$PROGRAM" "$@"
    stock=$(<out)$status
    [[ $status != 2 && ($status -lt 124 || $* == *kill:*) ]] || fail "without the shim it gave $status"
    emulated shim "$PROGRAM" "$@"
    equal "$(<out)$status" "$stock"
}
PROGRAM=shared each_scenario agrees
PROGRAM=static GPUFAST_EXIT=reset each_scenario agrees
