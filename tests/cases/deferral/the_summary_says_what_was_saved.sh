#!/bin/bash
. "$(dirname "$0")/../lib.sh"

logged SIM_CONTEXT_MS=20 static set:0 under-way:1 sleep:300 sync
has err "in the background" "start: saved about"
