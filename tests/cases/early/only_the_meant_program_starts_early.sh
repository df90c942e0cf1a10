#!/bin/bash
. "$(dirname "$0")/../lib.sh"

makes() { "${@:2}" && status_is 0 && counts calls "made " "$1"; } # CONTEXTS COMMAND...

makes 0 early sleep 0.2
makes 1 early GPUFAST_ONLY='lmp*, sle?p ' sleep 0.5
makes 1 early GPUFAST_ONLY='*' bash -c 'env timeout 9 sleep 0.5; true'
makes 0 early GPUFAST_ONLY=other static sleep:200
makes 0 early GPUFAST_SKIP=static static sleep:200
makes 1 run gpufast run --early on -- sleep 0.5
makes 1 run gpufast run --early on -- env sleep 0.5
makes 0 run gpufast run --early on -- bash -c 'sleep 0.2; true'
makes 0 early CUDA_INJECTION64_PATH=x static sleep:200
