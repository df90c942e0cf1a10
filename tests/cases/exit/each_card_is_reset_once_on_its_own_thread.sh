#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed SIM_CARDS=4 GPUFAST_EXIT=reset static set:1 sync set:3 sync
has calls "Reset_v2 1 thread" "Reset_v2 3 thread"
counts calls Reset 2

# Under a limit on the address space the shim starts no thread.
shimmed SIM_CARDS=4 GPUFAST_EXIT=reset prlimit --as=8000000000 static set:1 sync set:3 sync
has calls "Reset_v2 1 main" "Reset_v2 3 main"
