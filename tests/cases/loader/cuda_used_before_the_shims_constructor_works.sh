#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run MODULE_EARLY=1 LD_PRELOAD="$SHIM:libmodule13.so" shared launch
is out $'runtime 13000: 0 0\nlaunch = 1'
