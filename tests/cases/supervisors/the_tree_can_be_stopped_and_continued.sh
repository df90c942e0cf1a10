#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

in_supervised_batch <<'S'
start_family stay
tree="$(descendants $launch) $launch"
kill -STOP $tree
until_true state_is $run,$child,$grandchild T
kill -CONT $tree
until_true state_is $launch,$run,$child,$grandchild S
kill $tree && all_end
S
