#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cp /bin/sleep gpufast-helper
SIM_OTHERS_MIB=3000 timeout 15 gpufast batch -q --log debug -- \
    sh -c './gpufast-helper 60 >&- 2>&- & echo $! >stranger; static free-mib' 2>log || fail "status $?"
kill "$(<stranger)"
lacks log "waits for gpufast-helper"
