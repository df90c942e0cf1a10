#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'system("ls -l /proc/$PPID/fd")'
in_batch <<'END'
warm ./job
served ./job >descriptors </dev/null
has descriptors "$PWD/descriptors"
lacks descriptors socket:
END
