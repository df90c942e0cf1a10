#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab -r 4 -w 1 -- sh -c 'printf %s "${LD_PRELOAD:+shim}." >>order'
is order .shim..shim.shim..shim...shim.
