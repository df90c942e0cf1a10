#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run LD_PRELOAD=libcuda.so.1 prober
has out "default cuMemAlloc_v2: found 1, error 0"
stock=$(<out)
run LD_PRELOAD="$SHIM:libcuda.so.1" prober
is out "$stock"
