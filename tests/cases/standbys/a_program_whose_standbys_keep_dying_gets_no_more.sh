#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<'S'
warm ./job
for _ in 1 2 3; do until_true has_parked && pkill -KILL -s 0 gpufast-standby && sleep 0.05; done
sleep 0.3
missed "failed several times" ./job
equal "$(pgrep -c -s 0 -r R,S '^gpufast-(standby|templat)')" 0
S
