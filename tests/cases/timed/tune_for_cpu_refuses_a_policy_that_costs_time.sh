#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run gpufast tune -r 4 -w 0 --goal CPU -- static launch:150000 'sh:case $GPUFAST_SYNC in block) sleep 0.3;; "") sleep 0.1; esac'
has out "dropped: it costs over 2% of the wall time" "GPUFAST_SYNC=adaptive gpufast run"
