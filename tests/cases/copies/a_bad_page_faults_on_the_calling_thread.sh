#!/bin/bash
. "$(dirname "$0")/../lib.sh"

built copies -O2
for way in to-card to-host; do
    same GPUFAST_COPIES=on GPUFAST_LOG=1 ./copies bad-host $way
    is out "main 0 0"
    has err "copies: skipped: a part of the host's side"
done
