#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_FAULT=cuInit:100 GPUFAST_EARLY=on static sleep:50 set:0 malloc
has out "malloc = -100"
has calls "cuInit 0 thread"
