#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for policy in fast 1 1: block,spin 64:spin -1:spin 1:spin:2; do
    same GPUFAST_SYNC="$policy" static set:0 getflags
    has err "GPUFAST_SYNC takes app, spin"
done
