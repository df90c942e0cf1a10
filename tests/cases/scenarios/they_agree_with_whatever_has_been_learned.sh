#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CONTEXT_MS=10
agrees() {
    rm -rf gpufast
    fast static "sleep:$pause" launch >/dev/null
    same GPUFAST_LEVEL=fast static "$@"
}
for pause in 0 10; do each_scenario agrees '1,/^# Waits/'; done
