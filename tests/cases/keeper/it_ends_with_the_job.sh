#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for daemon in slurmstepd pbs_mom res sge_shepherd flux-shell; do
    cp /bin/sh $daemon
    run ./$daemon -c 'sh -c "gpufast keep -d; gpufast keep --status"; true'
    has out "a keeper is running"
    until_true no_keeper_runs
    run ./$daemon -c 'GPUFAST_KEEP=9 GPUFAST_LOG=summary LD_PRELOAD=$SHIM static count; true'
    has err "keep: skipped: the job or its step ends with this program"
done
