#!/bin/bash
. "$(dirname "$0")/../lib.sh"

without() { # CALL SUMMARY
    run REFUSE="$1" GPUFAST_LOG=1 LD_PRELOAD="$SHIM:librefuser.so" static set:0 flags:4 last getflags launch
    has out $'set:0 = 0\nflags:4 = 0\nlast = 0\ngetflags = 12\nlaunch = 1\n'
    has err "$2"
}
without pthread_create "defer: skipped"
without mprotect "(mprotect)"
