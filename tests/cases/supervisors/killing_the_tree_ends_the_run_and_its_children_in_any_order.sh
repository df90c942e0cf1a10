#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

in_supervised_batch <<'S'
for signal in TERM KILL; do
    start_family stay
    kill -$signal $(descendants $launch) $launch
    all_end
    start_family stay
    children=$(descendants $launch)
    kill -$signal $launch
    wait $launch || equal $? $((128 + $(kill -l $signal)))
    kill -$signal $children
    all_end
done
S
