#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs mpirun halo
ranks_with() { # WAY VARIABLES...
    shimmed SIM_CARDS=4 SIM_CONTEXT_MS=20 "${@:2}" "${MPIRUN[@]}" -n 3 halo "$1"
    equal "$(sort out)" "$(for n in 0 1 2; do echo "rank $n on card $n: 0 cells wrong"; done)"
    counts calls "made " 3
    lacks calls "made 3"
}
ranks_with host
ranks_with device GPUFAST_CARDS=rank
ranks_with device GPUFAST_CARDS=rank GPUFAST_EARLY=on
