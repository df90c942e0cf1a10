#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'puts("ran")'
in_batch <<'END'
warm ./job
# Its own lie from 256 on, and the launch's socket takes one more.
for pid in $(in_batch_named gpufast-standby); do prlimit -p "$pid" --nofile=$(($(files_of "$pid" | wc -l) + 2)):; done
missed "ulimit -n is too low" ./job >out
is out ran
END
