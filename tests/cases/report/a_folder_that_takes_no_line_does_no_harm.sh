#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ends() { equal "$(LD_PRELOAD=$SHIM static launch exit:6 2>&1 || echo $?)" $'launch = 1\n6'; }

for folder in /proc/absent /dev/null /sys; do GPUFAST_REPORT=$folder ends; done
(ulimit -f 0 && SIM_LOG='' GPUFAST_REPORT=. ends)
