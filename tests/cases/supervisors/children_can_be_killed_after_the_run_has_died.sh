#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

in_supervised_batch <<'S'
start_family stay
children=$(descendants $launch)
sleep 0.5
kill -KILL $run # as the kernel does when memory runs out
wait $launch || equal $? 137
kill -KILL $children
all_end
S
