#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_LOCALID=0 SIM_CARDS=2
fast static set:1 launch && fast GPUFAST_REPORT=script static set:1 launch
has log "cards: applied"
equal "$(jq .rank script/*)" null
fast SLURM_STEP_ID=0 GPUFAST_REPORT=step static set:1 launch
equal "$(jq .rank step/*)" 0
