#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARDS=2
fast static set:0 launch && fast static set:1 streams:4
for _ in {1..15}; do fast static set:0 launch; done
has log "cards: skipped: its runs or its ranks use different cards"
fast static set:0 launch && fast static set:0 launch
has log "cards: applied"
equal "$(learned cards) $(queues)" "1 6 1"
