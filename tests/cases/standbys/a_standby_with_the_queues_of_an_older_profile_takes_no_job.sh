#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'for (int i = 0; i < atoi(argv[1]); i++) cuStreamCreate(&(void *){0}, 0)'
in_batch <<'END'
warm ./job 0
GPUFAST_LEVEL=fast ./job 4 # which widens the profile behind the standby's back
./job 4 2>err
lacks err "standby: applied" "hardware queues"
END
