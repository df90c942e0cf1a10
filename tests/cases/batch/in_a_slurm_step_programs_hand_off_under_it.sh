#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run SLURM_JOB_ID=1 SLURM_STEP_ID=0 gpufast batch --log 1 static launch
has err "exit: applied"
