#!/bin/bash
. "$(dirname "$0")/../lib.sh"

keep() {
    gpufast keep "$@"
    LSB_JOBID=$PWD.2 gpufast keep "$@"
    CUDA_VISIBLE_DEVICES=0 gpufast keep "$@"
}
{ keep -d && keep -d && keep --stop; } >out
counts calls cuInit 3
counts out "running already" 3
