#!/bin/bash
. "$(dirname "$0")/../lib.sh"

built copies -O2
unset SIM_LOG
for seed in ${SEEDS-1 2}; do
    same GPUFAST_COPIES=on GPUFAST_LOG=1 ./copies "$seed" 24
    has err "copies: applied"
done
has out "whole 1" "capture 0 0" "fork 256"
