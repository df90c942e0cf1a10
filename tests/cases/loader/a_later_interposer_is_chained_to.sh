#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run LD_PRELOAD=libinterposer.so shared set:0 launch
stock=$(<out)
run LD_PRELOAD="$SHIM:libinterposer.so" shared set:0 launch
is out "$stock"
has out $'interposer: dlsym\ninterposer: cudaSetDevice gave 0\nset:0 = 0\nlaunch = 1'
run LD_PRELOAD="$SHIM:libinterposer.so" linked
has out $'interposer: cuCtxSetCurrent\n 0 0\n'
