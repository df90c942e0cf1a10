#!/bin/bash
. "$(dirname "$0")/../lib.sh"

logged GPUFAST_REPORT=r static fork:set:0
has err "defer: applied"
