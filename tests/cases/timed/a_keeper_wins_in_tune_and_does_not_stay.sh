#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
SIM_NODE=$PWD/node SIM_INIT_MS=150 tune --try keeper -- static count sleep:20
equal "$(tail -n 1 out | sed 's/^ *//')" "GPUFAST_KEEP=60 gpufast run -- static count sleep:20"
no_keeper_runs
