#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same "$(ldd /bin/sh | grep -o '/[^ ]*/ld-linux[^ ]*')" "$BUILD/sim/static" set:0 launch
has out "launch = 1"
