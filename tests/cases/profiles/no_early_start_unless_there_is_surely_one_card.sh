#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for node in SIM_WSL=1 SIM_MIG=1 "SIM_CARDS=2 CUDA_VISIBLE_DEVICES=1"; do
    rm -rf gpufast
    # shellcheck disable=SC2086
    for _ in 1 2; do fast $node static sleep:20 launch; done
    has log "early: skipped"
    has log "cards: applied"
done
