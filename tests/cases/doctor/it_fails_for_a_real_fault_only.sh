#!/bin/bash
. "$(dirname "$0")/../lib.sh"

says() { run "${@:3}" && has out "$2" && status_is "$1"; } # STATUS TEXT COMMAND...

says 0 "Simulated card 1, compute mode exclusive" SIM_CARDS=2 SIM_EXCLUSIVE=2 gpufast doctor
says 0 "no GPU is visible" SIM_FAULT=cuInit:100 gpufast doctor
says 1 "cuInit gives 803" SIM_FAULT=cuInit:803 gpufast doctor
says 0 "did you mean GPUFAST_EXIT?" GPUFAST_EXTI=reset gpufast doctor
says 0 "did you mean GPUFAST_LOG?" gpufast_log=1 gpufast doctor
says 1 "fault: GPUFAST_EXIT takes" GPUFAST_EXIT=soon gpufast doctor
says 0 $'other preloads  libneighbour.so\n' LD_PRELOAD="libneighbour.so:$SHIM" gpufast doctor
says 1 "no such program" gpufast doctor ./absent
