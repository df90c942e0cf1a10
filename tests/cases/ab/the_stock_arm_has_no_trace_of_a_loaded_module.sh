#!/bin/bash
. "$(dirname "$0")/../lib.sh"

GPUFAST_LOG=debug LD_PRELOAD="libneighbour.so $SHIM" ab --exit reset -- sh -c 'env | grep -E "^(GPUFAST|LD_PRELOAD)" | sort | xargs >>seen'
equal "$(head -c 45 seen)" $'LD_PRELOAD=libneighbour.so\nGPUFAST_EXIT=reset'
equal "$(grep -c 'libgpufast.so:libneighbour.so$' seen)" 2
