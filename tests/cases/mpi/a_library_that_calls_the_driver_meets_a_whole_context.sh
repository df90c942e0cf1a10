#!/bin/bash
# As a CUDA-aware MPI does: opened after the selection, and also from a thread of its own.
. "$(dirname "$0")/../lib.sh"

needs mpirun
ranks() {
    "${MPIRUN[@]}" -n 2 sh -c 'exec static set:$OMPI_COMM_WORLD_LOCAL_RANK thread:driver-alloc driver-alloc open:libplugin.so plugin' | sort
}
same SIM_CARDS=2 SIM_CONTEXT_MS=50 ranks
has out $'driver-alloc = 0\ndriver-alloc = 1\n'
