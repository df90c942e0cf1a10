#!/bin/bash
. "$(dirname "$0")/../lib.sh"

fast static sleep:20 launch
fast static sleep:300
fast static sleep:100
is calls ""
for _ in {0..8}; do fast static sleep:20 launch; done
has log "early: applied"
