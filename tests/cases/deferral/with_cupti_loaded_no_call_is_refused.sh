#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libcupti.so.13 </dev/null
same GPUFAST_LOG=1 static open:./libcupti.so.13 set:0
has err "defer: skipped: CUPTI"
