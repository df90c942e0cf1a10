#!/bin/bash
. "$(dirname "$0")/../lib.sh"

tune true
has err "nothing to tune"
tune --try wings true
has err "no such step: 'wings'"
tune --try reset -o tuned -- static count 'sh:echo $LD_PRELOAD'
has err "do not use the shim for this command"
test ! -e tuned
run gpufast tune --goal power true
status_is 2
