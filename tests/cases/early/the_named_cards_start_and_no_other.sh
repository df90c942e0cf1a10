#!/bin/bash
. "$(dirname "$0")/../lib.sh"

early SIM_CARDS=3 GPUFAST_CARDS=2 static sleep:100 set:2 malloc
has out "malloc = 2"
counts calls "made " 1
