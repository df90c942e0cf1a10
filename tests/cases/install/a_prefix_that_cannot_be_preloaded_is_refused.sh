#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run make_install PREFIX="$PWD/a:b"
has err "LD_PRELOAD and modulefiles cannot hold"
test ! -e a:b
