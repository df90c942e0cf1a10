#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export GPUFAST_ONLY=static CUDA_DEVICE_MAX_CONNECTIONS=1 CUDA_HOME=/x
gpufast doctor --log 1 | grep inherited >line
has line GPUFAST_ONLY=static
lacks line GPUFAST_LOG
run sh -c 'gpufast ab -r 2 --log 0 true; gpufast tune -r 2 --try reset static count'
counts err CUDA_DEVICE_MAX_CONNECTIONS=1 2
lacks err CUDA_HOME
