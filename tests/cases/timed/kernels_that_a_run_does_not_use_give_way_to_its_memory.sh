#!/bin/bash
. "$(dirname "$0")/../kernels.sh"

export SIM_IMAGE_MIB=100
in_kernels_batch <<'S'
warm_kernels 1 ./images 0
equal "$(served ./images fill)" "0 "
has calls "unloaded image 10"
S
