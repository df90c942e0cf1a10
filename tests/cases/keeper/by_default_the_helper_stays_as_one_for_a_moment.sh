#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
unset LSB_JOBID
export CUDA_VISIBLE_DEVICES=0,$PWD HOME=$PWD GPUFAST_LOG=summary # outside any job, with a keeper of this test's own
LD_PRELOAD=$SHIM static launch 2>err
until_true keeper_runs
LD_PRELOAD=$SHIM static launch 2>>err
until_true no_keeper_runs
has err "keep: applied: a keeper stays" "keep: applied: a keeper was running"
equal "$(gpufast keep --status)" "no keeper is running for this user, job and set of cards"
equal "$(ls -A)" $'calls\nerr'
counts calls "queues 8, copy queues 8" 3
