#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab --variant 'GPUFAST=off ARM=served' -s 'setsid sleep 600 & echo $! >pid' -c 'echo $ARM >>cleaned' -- \
    sh -c 'kill -0 $(cat pid) && echo $ARM-${LD_PRELOAD:+shim} >>seen; true'
is_gone "$(<pid)"
is seen $'served-\nserved-\nserved-\nserved-'
is cleaned $'served\nserved'
