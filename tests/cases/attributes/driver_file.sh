#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir driver && cp "$BUILD/sim/libcuda.so.1" driver
in_batch <<'S'
export LD_LIBRARY_PATH=$PWD/driver
warm static launch
cp driver/libcuda.so.1 update && mv update driver/libcuda.so.1
missed driver_file static launch
S
