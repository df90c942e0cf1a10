#!/bin/bash
. "$(dirname "$0")/../lib.sh"

unshare --map-root-user --uts hostname elsewhere || skip "no UTS namespaces"
program job <<<'int main(int argc, char **argv) { use_card(0); if (argc > 1) raise(SIGKILL); }'
unshare --map-root-user --uts sh -c 'hostname elsewhere && GPUFAST_LEVEL=fast LD_PRELOAD=$SHIM ./job die' || true
fast ./job
equal "$(queues)" "8 8"
has log "no run of it is known to have ended"
