#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run bash -c 'sleep 60 & echo $! >pid; exec gpufast ab -r 2 -w 0 --back-to-back 0 --breakdown 0 true'
kill "$(<pid)"
