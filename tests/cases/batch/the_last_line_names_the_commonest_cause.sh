#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<<'for _ in 1 2 3 4 5; do setsid -w ./job; done'
has log "most were not served, 4 because its launch has something that a standby cannot take over: session_leader"
run gpufast run --level max -- ./job
has err "standbys need gpufast batch --level max or gpufast shell"
