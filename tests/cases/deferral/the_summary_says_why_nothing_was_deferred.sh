#!/bin/bash
. "$(dirname "$0")/../lib.sh"

says() { same GPUFAST_LOG=summary "${@:2}" && has err "$1" "nothing saved" && lacks calls " thread"; } # TEXT COMMAND...

says "defer: skipped: an error was pending" static set:9 set:0
says "defer: skipped: cudaSetDevice met a context" static create set:0
says "defer: skipped: the card is in exclusive" SIM_EXCLUSIVE=1 shared set:0
says "defer: skipped: a debugger, profiler" CUDA_INJECTION64_PATH=x shared set:0
says "defer: skipped: GPUFAST_DEFER=off" GPUFAST_DEFER=off shared set:0
says "redirect: skipped: GPUFAST_DEFER=shared" GPUFAST_DEFER=shared static set:0
says "redirect: skipped: the program is stripped" stripped set:0
says "redirect: skipped: the runtime's functions begin with unknown" odd-prologue set:0
says "defer: skipped: a library was opened with" static open-deep:libplugin.so set:0
says "defer: skipped: the program made a driver" static count call:cuMemHostAlloc_v9 set:0
