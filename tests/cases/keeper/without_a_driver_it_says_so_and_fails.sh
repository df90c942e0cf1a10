#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for detach in "" --detach; do
    run SIM_FAULT=cuInit:100 gpufast keep $detach
    status_is 1
    has err "no card is visible"
    run LD_LIBRARY_PATH= CUDA_VISIBLE_DEVICES= gpufast keep $detach
    status_is 1
    has err driver
done
