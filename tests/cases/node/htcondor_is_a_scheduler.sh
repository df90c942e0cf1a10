#!/bin/bash
. "$(dirname "$0")/../lib.sh"

unset LSB_JOBID
printf 'AutoClusterId = 1\nProcId = 3\nClusterId = 42\n' >job.ad
fast _CONDOR_JOB_AD="$PWD/job.ad" GPUFAST_REPORT=records static launch
has log "a scheduler would wait for a keeper"
equal "$(jq -r .job records/*)" 42.3
