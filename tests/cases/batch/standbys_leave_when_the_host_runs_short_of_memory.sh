#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
echo "MemAvailable: 8000000 kB" >meminfo
in_private_mounts 'mount --bind meminfo /proc/meminfo' --idle 1h <<'END'
warm ./job
echo "MemAvailable: 0001000 kB" 1<>meminfo # in place, so that it is never empty
until_true eval '! has_parked'
END
