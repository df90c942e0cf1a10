#!/bin/bash
. "$(dirname "$0")/../lib.sh"

built images
[ "$(nproc)" -gt 1 ] || skip "there is one processor"
is_ahead() { equal "$(fast ./images sleep 0 1 1)" "10 11 11 " && contains log "kernels: applied: its kernels were loaded ahead: 2 of 3 images"; }
! is_ahead || fail "a first run has nothing to go by"
until_true is_ahead # once a processor is idle
counts calls "loaded image" 3
counts calls "cuLibraryLoadData 0 main" 1
lacks calls "cuKernelGetFunction 0 thread"
fast GPUFAST_KERNELS=off ./images sleep 0 >/dev/null
has log "kernels: skipped: GPUFAST_KERNELS=off"
fast CUDA_MODULE_LOADING=EAGER ./images sleep 0 >/dev/null
has log "kernels: skipped: the driver loads kernels or their data eagerly"
