#!/bin/bash
. "$(dirname "$0")/../lib.sh"

faketime=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1)
works() { # PRELOADS FILE TEXT
    for early in on off; do
        run FAKETIME='2001-02-03 04:05:06' SIM_CONTEXT_MS=20 MALLOC_CONF=stats_print:true timeout 20 \
            env GPUFAST_EARLY=$early GPUFAST_LOG=1 LD_PRELOAD="$1" static set:0 churn:9 fork:sleep:1 launch 'sh:date +%Y'
        has out $'launch = 1\n'
    done
    has err "defer: applied"
    has "$2" "$3"
}
works "$SHIM:libjemalloc.so.2" err "jemalloc statistics"
works "libjemalloc.so.2:$SHIM" err "jemalloc statistics"
works "$SHIM:$faketime" out $'\n2001\n'
works "$faketime:$SHIM" out $'\n2001\n'
