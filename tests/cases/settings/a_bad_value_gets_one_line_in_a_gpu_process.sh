#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same GPUFAST_EXIT=%n%s static set:0 launch
has err "GPUFAST_EXIT takes auto, handoff, reset or driver"
equal "$(wc -l <err)" 1
