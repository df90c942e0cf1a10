#!/bin/bash
. "$(dirname "$0")/../lib.sh"

built copies -O2
left_to_driver() { same GPUFAST_LOG=1 "${@:2}" ./copies 4 2 && has err "$1" && lacks err "copies: applied"; }
left_to_driver "exit: " GPUFAST_LEVEL=default
left_to_driver "exit: " GPUFAST_LEVEL=fast GPUFAST_COPIES=off
left_to_driver "no processor is idle" GPUFAST_LEVEL=fast taskset -c "$(taskset -pc $$ | grep -o '[0-9]*$')"
left_to_driver "cuMemHostRegister failed" GPUFAST_COPIES=on SIM_FAULT=cuMemHostRegister:1
left_to_driver "shares the host's memory" GPUFAST_COPIES=on SIM_FLIPPED=18
left_to_driver "copies: skipped" GPUFAST_COPIES=on SIM_FAULT=cuEventRecord:999
same GPUFAST_LOG=1 GPUFAST_COPIES=on ./copies 4 2
has err "copies: applied"
shimmed GPUFAST_LOG=1 GPUFAST_COPIES=on static set:0 launch
lacks err "copies: "
