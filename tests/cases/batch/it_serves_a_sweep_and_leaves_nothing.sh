#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cat >sweep <<'END'
seq 8 | gpufast batch -- xargs -P4 -I{} sh -c 'static launch:{}; echo ${GPUFAST_BATCH#*:} >folder'
pgrep -s 0 -r D,R,S '^gpufast-' >left
END
run SIM_NODE="$PWD/node" SIM_INIT_MS=50 SIM_CONTEXT_MS=30 GPUFAST_LOG=1 setsid -w bash sweep
counts out " = 1" 8
is left ""
test ! -e "$(<folder)"
has err "gpufast: 8 GPU processes ran; an estimated " "cards: applied" "keep: applied: a keeper was running"
counts err "a helper took all" 8
