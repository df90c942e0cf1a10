#!/bin/bash
. "$(dirname "$0")/../lib.sh"

queues_in() { run SIM_CONTEXT_MS=200 "$@" 'static launch; static launch; static launch' && queues; }
equal "$(queues_in gpufast batch -- sh -c)" "8 8"
has err "--level max would save about"
equal "$(queues_in gpufast run --level max -- sh -c)" "8 8"
equal "$(queues_in SHELL=sh gpufast shell -- -c)" "8 8"
equal "$(queues_in gpufast batch --level max --queues all -- sh -c)" "8 8"
equal "$(queues_in gpufast batch --level max -- sh -c)" "2 1"
lacks err "would save"
run gpufast tune -r 2 -w 0 -- static launch
has out "queues  not tried: it can hang a run"
