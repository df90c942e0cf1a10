#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

in_supervised_batch <<'S'
start_family stay
kill -USR1 $launch && heard "0"
kill -USR1 $(descendants $launch) $launch && heard "0 1 2"
pkill -USR1 -P $launch && heard "1 2"
sleep 1.2
kill -USR1 $launch && heard "0"
kill -USR1 $(in_batch_named family | sort -n) && heard "0 1 2" # as pkill does
kill -USR1 $(ps -o ppid= -p $run) && heard "0" # as pkill -o does
kill -USR1 $({ in_batch_named gpufast-w && in_batch_named family; } | sort -n) && heard "0 1 2" # as Slurm signals a cgroup
kill $run $child $grandchild
S
