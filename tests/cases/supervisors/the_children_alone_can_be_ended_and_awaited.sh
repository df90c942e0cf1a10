#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

in_supervised_batch <<'S'
for signal in TERM KILL; do
    start_family stay
    children=$(descendants $launch)
    kill -$signal $children
    until_true has_ended $child $grandchild
    for each in $children; do until_true is_gone $each; done
    kill -USR1 $launch && heard "0"
    kill $launch && all_end
done
S
