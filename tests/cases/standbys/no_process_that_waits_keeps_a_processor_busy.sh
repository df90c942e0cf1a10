#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (!strcmp(argv[1], "running")) touch(argv[1]), await_file("go")'
in_batch <<'END'
ticks() { for pid in $waiting; do awk '{ print $2, $14 + $15 }' "/proc/$pid/stat" || echo gone 0; done; }
warm ./job quick
./job running 2>err &
until_true test -e running && until_true has_parked
waiting=$(in_batch_named gpufast- && in_batch_named job)
ticks >before && sleep 0.7 && ticks >after
touch go && wait $!
has err "standby: applied"
equal "$(paste before after | awk '$4 - $2 > 7 { print $1 }')" ""
END
