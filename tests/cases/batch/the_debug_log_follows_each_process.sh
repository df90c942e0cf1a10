#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch --log debug <<'S'
warm ./job
served ./job
has err "runs the job, and this process is its proxy"
has "${GPUFAST_BATCH#*:}/log" "sends ASK" "and forks the template" "is to park with contexts" "gets standby" "takes the job of"
S
