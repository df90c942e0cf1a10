#!/bin/bash
. "$(dirname "$0")/../lib.sh"

tune_says "x slower" exit -- static count 'sh:sleep ${GPUFAST_EXIT:+0.3} 0'
