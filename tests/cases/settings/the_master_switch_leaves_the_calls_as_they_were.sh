#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run static select-all launch open:libplugin.so plugin
stock=$(<calls)
shimmed GPUFAST=0 GPUFAST_CARDS=all static select-all launch open:libplugin.so plugin
is calls "$stock"
