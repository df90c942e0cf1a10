#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'system("ls -l /proc/$PPID/fd")'
in_batch <<'END'
for _ in 1 2; do
    ./job >descriptors
    lacks descriptors socket: /ns
done
until_true has_parked
END
