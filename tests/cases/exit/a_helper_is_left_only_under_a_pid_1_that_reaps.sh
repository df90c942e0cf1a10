#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_container
leaves() { # HELPERS INIT...
    run "${CONTAINER[@]}" "${@:2}" 'for _ in 1 2 3 4 5; do GPUFAST_KEEP=0 GPUFAST_LOG=1 LD_PRELOAD=$SHIM static set:0; sleep 0.3; done'
    counts err "exit: applied" "$1"
    counts err "exit: skipped: no process would reap" $((5 - $1))
}
leaves 0 "$PYTHON" -c 'import os, sys; os.system(sys.argv[1])'
leaves 1 perl -e '$SIG{CHLD} = sub {}; $p = fork or exec $ARGV[0]; waitpid $p, 0'
leaves 5 perl -e '$SIG{CHLD} = sub {}; $p = fork or exec $ARGV[0]; 1 until wait == $p'
leaves 5 bash -c 'sh -c "$0"; true'
