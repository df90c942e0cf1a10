#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
export SLURM_JOB_ID=$PWD
gpufast keep -d
logged static launch
has err "exit: applied: a helper"
logged SLURM_STEP_ID=-5 static launch
has err "exit: applied: a helper"
logged SLURM_STEP_ID=0 static launch
has err "exit: skipped: Slurm would wait"
gpufast keep --stop
