#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
ab -r 3 -w 1 --keep 60 -- static count sleep:100 'sh:gpufast keep --status >/dev/null && echo ${LD_PRELOAD:+shim} >>served; true'
is served $'shim\nshim\nshim'
no_keeper_runs
