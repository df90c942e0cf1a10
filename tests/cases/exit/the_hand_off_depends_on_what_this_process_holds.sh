#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
says() { logged "${@:2}" && has err "exit: $1"; }

says applied SIM_OTHERS_MIB=9000 static launch
says "skipped: over 4 GiB" SIM_OTHERS_MIB=9000 static hold:5000
says "skipped: the card is so full" SIM_OTHERS_MIB=14000 static hold:2000
says "applied: a helper took all" GPUFAST_LEVEL=fast static hold:15000 pin:300
says "skipped: over 4 GiB" GPUFAST_LEVEL=fast GPUFAST_EXIT=auto static hold:15000
