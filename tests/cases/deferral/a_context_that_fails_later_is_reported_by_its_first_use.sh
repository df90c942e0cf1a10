#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed SIM_FAULT=cuDevicePrimaryCtxRetain:2 static set:0 malloc last
has out $'set:0 = 0\nmalloc = -2\nlast = 2'
