#!/bin/bash
. "$(dirname "$0")/../lib.sh"

tune_says "CUDA_DEVICE_MAX_CONNECTIONS=2 gpufast run" queues -- static launch
tune_says "GPUFAST_CARDS=0 gpufast run" cards -- stripped count sleep:150 launch
