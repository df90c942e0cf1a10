#!/bin/bash
. "$(dirname "$0")/../lib.sh"

logged SIM_CONTEXT_MS=50 GPUFAST_EXIT=reset static set:0 under-way:1 fork:malloc launch
has out $'malloc = -3\nfork:malloc = 0\nlaunch = 1'
counts calls Reset 1
counts err "exit: " 1
