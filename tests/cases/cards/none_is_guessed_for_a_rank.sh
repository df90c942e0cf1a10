#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARDS=2
logged GPUFAST_CARDS=rank static count state:0
has err "no launcher gave a local rank"
lacks calls "made "
shimmed LOCAL_RANK=1 GPUFAST_EARLY=on static set:1 launch
lacks calls "made 0"
