#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run LD_PRELOAD=libneighbour.so gpufast run --cards '0, 1' -- gpufast run sh -c 'echo ${LD_PRELOAD#$BUILD} $GPUFAST_CARDS; exit 9'
is out "/libgpufast.so:libneighbour.so 0, 1"
status_is 9
ln -s "$BUILD/gpufast" link
run ./link run --log on static set:0
has err "defer: applied"
