#!/bin/bash
. "$(dirname "$0")/../lib.sh"

tune_says $'queues  CUDA_DEVICE_MAX_CONNECTIONS=5\n' queues -r 2 -- static streams:3
tune_says $'copies  CUDA_DEVICE_MAX_COPY_CONNECTIONS=1\n' copies -r 2 -- static launch
tune_says "early   GPUFAST_EARLY=on" early -r 2 -- static 'sh:static launch' sleep:150 launch
tune_says "dropped: it changes the results" queues -r 2 -- static launch 'sh:echo $CUDA_DEVICE_MAX_CONNECTIONS'
tune_says "dropped: the command ended with status 1" exit -r 2 -- sh -c 'static count; [ ! $GPUFAST_EXIT ]'
