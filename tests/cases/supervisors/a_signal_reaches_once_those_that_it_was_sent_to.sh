#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

in_supervised_batch <<'S'
start_family stay
kill -USR1 $launch && heard "0"
kill -USR1 $(descendants $launch) $launch && heard "0 1 2"
pkill -USR1 -P $launch && heard "1 2"
sleep 1.2
kill -USR1 $launch && heard "0"
pkill -USR1 -s 0 -x family && heard "0 1 2"
kill -USR1 $(in_batch_named gpufast-w) $(in_batch_named family) && heard "0 1 2" # as Slurm signals a cgroup
kill $run $child $grandchild
S
