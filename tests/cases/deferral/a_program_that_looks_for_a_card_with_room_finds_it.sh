#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARDS=2 SIM_FULL=1
for level in default fast fast; do
    same GPUFAST_LEVEL=$level static set:0 last set:1 malloc
    has out $'set:0 = -2\nlast = 2\nset:1 = 0'
done
same shared flags:4 last
logged static set:0
has err "defer: skipped: the card is so full"
logged static set:1
has err "defer: applied"
logged SIM_NO_NVML=1 static set:1
has err "defer: skipped: NVML"
