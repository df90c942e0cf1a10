#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs mpirun
shimmed SIM_CARDS=2 GPUFAST_CARDS=all "${MPIRUN[@]}" -n 3 static count
counts err "GPUFAST_CARDS=rank gives each its own" 1
