#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs opencl-linked
[ -e /etc/OpenCL/vendors/pocl.icd ] || skip "PoCL is missing"
export OCL_ICD_VENDORS=pocl.icd
naps() { same "${@:2}" && has out $'map = 0, kernel 0, value 5\n' && counts err napped "$1"; } # TIMES COMMAND...

naps 6 GPUFAST_SYNC=block GPUFAST_OPENCL=all opencl-linked
naps 6 GPUFAST_SYNC=adaptive GPUFAST_OPENCL=all opencl-loaded
naps 6 GPUFAST_SYNC=0:block GPUFAST_OPENCL=all opencl-linked 1 # out of order
naps 0 GPUFAST_SYNC=block opencl-linked
naps 0 GPUFAST_SYNC=block,0:spin GPUFAST_OPENCL=all opencl-loaded
naps 0 GPUFAST_OPENCL=all opencl-linked
