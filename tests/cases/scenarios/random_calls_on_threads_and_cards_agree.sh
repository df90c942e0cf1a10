#!/bin/bash
. "$(dirname "$0")/../lib.sh"

programs=(shared static)
for seed in {0..39}; do
    same SIM_CARDS=$((2 + seed % 7)) SIM_CONTEXT_MS=$((seed % 5)) SIM_GLOBAL_LOCK=$((seed % 3 == 0)) \
        GPUFAST_CARDS="$( ((seed % 4)) && echo used || echo all)" "${programs[seed % 2]}" "random:$seed"
    # Each allocation must be on the card that its thread selected last.
    awk -F' = ' '/^set:/ && $2 == 0 { card = substr($1, 5) } /^(malloc|getdev)/ { checked++; wrong += $2 != card + 0 }
        END { exit wrong || !checked }' out || fail "$(<out)"
done
