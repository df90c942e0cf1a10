#!/bin/bash
. "$(dirname "$0")/../lib.sh"

strace -o /dev/null true || skip "strace cannot run"
run strace -o /dev/null env GPUFAST_LOG=summary LD_PRELOAD="$SHIM" static set:0 entry
has err "redirect: skipped: a debugger"
lacks out "entry = 9727"
