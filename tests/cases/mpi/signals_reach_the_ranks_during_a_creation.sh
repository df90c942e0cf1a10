#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs mpirun
for signal in TERM USR1; do
    : >up && : >caught
    SIM_CONTEXT_MS=3000 LD_PRELOAD=$SHIM "${MPIRUN[@]}" -n 2 static set:0 "catch:$(kill -l $signal)" 'sh:echo >>up' sleep:20000 &
    until_true eval '[ "$(wc -l <up)" = 2 ]'
    pkill -$signal -P $!
    wait
    counts caught "caught on the main thread" 2
done
