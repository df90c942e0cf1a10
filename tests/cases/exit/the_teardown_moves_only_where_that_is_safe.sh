#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
moves() { logged "$@" && has err "exit: applied: a helper" && counts calls teardown 0; }
stays() { logged "${@:2}" && has err "exit: skipped: $1" && counts calls teardown 1; }

moves static set:0 launch
moves static set:0 pin:512 unpin
moves static set:0 cd:/
moves LD_LIBRARY_PATH="$BUILD/sim/old" static set:0 launch
stays "GPU work" LD_LIBRARY_PATH="$BUILD/sim/old" static set:0 busy:1
stays "GPU work" static set:0 busy:9000000
stays "GPU work" static set:0 create busy:9000000 unbind
stays "memory or events are shared" static set:0 share
stays "memory or events are shared" static set:0 call:cuMemGetHandleForAddressRange
stays "over 4 GiB" static set:0 hold:5000
stays "over 256 MiB" static set:0 pin:512
stays "over 256 MiB" GPUFAST_PINNED=off SIM_FAULT=cuMemFreeHost:1 static set:0 pin:512 unpin
stays "a card is in exclusive mode" SIM_EXCLUSIVE=1 static set:0 launch
stays "Slurm would wait" SLURM_JOB_ID=1 static set:0 launch
stays "the driver has no /dev/nvidia descriptor" SIM_WSL=1 static set:0 launch
stays "an exit handler or a destructor" GPUFAST_EXIT=reset GPUFAST_EARLY=on static set:0 launch
stays "the program runs under MPS" SIM_MPS=1 static set:0 launch
stays "a debugger" CUDA_INJECTION64_PATH=x static set:0 launch
stays GPUFAST_EXIT=driver GPUFAST_EXIT=driver static set:0 launch
stays "a reset would free" GPUFAST_EXIT=reset static set:0 managed
stays "a reset would free" GPUFAST_EXIT=reset static set:0 pin:1
