#!/bin/bash
. "$(dirname "$0")/../lib.sh"

readelf -d "$SHIM" | grep NEEDED >needed
equal "$(grep -Ev 'libc.so|libdl.so|libpthread.so|ld-linux' needed)" ""
