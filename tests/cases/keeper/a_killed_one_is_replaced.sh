#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
gpufast keep -d
kill -9 "$(keeper_pid)"
until_true no_keeper_runs
logged GPUFAST_KEEP=1m static count
has err "keep: applied: a keeper stays"
until_true keeper_runs
gpufast keep --stop
