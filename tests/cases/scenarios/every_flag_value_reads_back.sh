#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_value() { for value in {0..255}; do static "$@" "flags:$value" getflags state:0 last; done; }

same SIM_CONTEXT_MS=2 each_value
counts out "last = 0" 128
same SIM_CONTEXT_MS=2 each_value set:0
counts out "last = 0" 128
