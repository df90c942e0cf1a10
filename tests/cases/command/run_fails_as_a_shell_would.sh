#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run gpufast run no-such-program
status_is 127
touch plain
run gpufast run ./plain
status_is 126
cp "$BUILD/gpufast" .
run ./gpufast run true
has err "libgpufast.so is neither"
