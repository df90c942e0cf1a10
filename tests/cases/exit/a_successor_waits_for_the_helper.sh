#!/bin/bash
# The predecessor's helper is held up, so that the successor is sure to meet it.
. "$(dirname "$0")/../lib.sh"

needs_handoff
successor() { # STEPS TEXT
    fresh && mkdir dev
    run SIM_CARD_FILE="$PWD/dev/nvidia0" GPUFAST_LEVEL=fast setsid -w bash -c '
        LD_PRELOAD=$SHIM static hold:15000 "finally:sh:pkill -STOP -s 0 gpufast-helper"
        (timeout 20 sh -c "until grep -q waits.for.gpufast-helper err; do sleep 0.01; done"; pkill -CONT -s 0 gpufast-helper) &
        GPUFAST_LOG=debug LD_PRELOAD=$SHIM static $0; wait' "$1"
    has err "waits for gpufast-helper"
    has out "$2"
}
successor "hold:15000 last" $'hold:15000 = 0\nlast = 0'
successor free-mib "free-mib = 15884"
