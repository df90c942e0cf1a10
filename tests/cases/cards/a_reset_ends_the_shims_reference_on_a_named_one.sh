#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed GPUFAST_CARDS=0 static malloc reset retain:0 release:0 state:0
has out "state:0 = 0"
