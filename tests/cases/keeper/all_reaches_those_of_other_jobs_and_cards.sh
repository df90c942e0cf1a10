#!/bin/bash
. "$(dirname "$0")/../lib.sh"

with_tmpfs /tmp 'PBS_JOBID=7.a gpufast keep -d; CUDA_VISIBLE_DEVICES=0 gpufast keep -d
    gpufast keep --status --all; gpufast keep --stop --all; gpufast keep --status --all'
counts out "a keeper is running" 2
has out " PBS_JOBID=7.a" $' CUDA_VISIBLE_DEVICES=0\n'
status_is 3
