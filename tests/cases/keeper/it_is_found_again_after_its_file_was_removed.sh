#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gpufast keep -d
pid=$(keeper_pid)
rm "$(readlink /proc/"$pid"/fd/* | grep /keeper-)"
until_true keeper_runs
equal "$(keeper_pid)" "$pid"
gpufast keep --stop
