#!/bin/bash
. "$(dirname "$0")/../lib.sh"

unset LSB_JOBID
export CUDA_VISIBLE_DEVICES=0,$PWD
none_with() { logged "$@" static launch && sleep 0.3 && lacks err "keep: applied" && counts calls "cuInit 0 main" 1; }

none_with GPUFAST_KEEP=0
none_with GPUFAST_KEEP=0 GPUFAST_LEVEL=fast
none_with GPUFAST_EXIT=driver
none_with PBS_JOBID="$PWD"
none_with SLURM_JOB_ID="$PWD" GPUFAST_LEVEL=fast
none_with GPUFAST_BATCH=1:/gone
