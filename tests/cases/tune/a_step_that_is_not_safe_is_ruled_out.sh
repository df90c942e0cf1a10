#!/bin/bash
. "$(dirname "$0")/../lib.sh"

tune_says "not tried: it copies on several streams" copies -r 2 -- static copy:async copy-on-new-stream
tune_says "not tried: its streams need all 8" queues -r 2 -- static streams:8
CUDA_DEVICE_MAX_CONNECTIONS=4 tune_says "is set already" queues -r 2 -- static launch
tune_says "not tried: it forks" early -r 2 -- static sleep:50 fork:sleep:1 launch
tune_says "not tried: it changes" early -r 2 -- static sleep:50 putenv:CUDA_VISIBLE_DEVICES=0 launch
SLURM_JOB_ID=1 tune_says "not tried: Slurm waits" keeper -r 2 -- static count
SLURM_JOB_ID=1 tune_says "not tried: Slurm waits" exit -r 2 -- static count
