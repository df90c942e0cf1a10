#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run SIM_CONTEXT_MS=20 GPUFAST_CARDS=all LD_PRELOAD="libinterposer.so:$SHIM" static set:0 driver-alloc open:libplugin.so plugin
has out $'driver-alloc = 0\nopen:libplugin.so = 1\nplugin = 0'
lacks calls " thread"
