#!/bin/bash
. "$(dirname "$0")/../lib.sh"

nohup gpufast keep &
until_true keeper_runs
kill -HUP $!
sleep 0.3
keeper_runs
gpufast keep --stop
