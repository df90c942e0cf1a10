#!/bin/bash
. "$(dirname "$0")/../lib.sh"

in_job() (
    unset LSB_JOBID
    export "${@?}"
    run sh -c 'gpufast keep -d; gpufast keep --status'
    has out "a keeper is running"
    until_true no_keeper_runs
)
in_job PBS_JOBID="$PWD"
in_job LSB_JOBID="$PWD.2"
in_job SGE_TASK_ID=1 JOB_ID="$PWD"
in_job FLUX_JOB_ID="$PWD"
