#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_OPENS=1 SIM_CONTEXT_MS=50 static set:0 reopen:150
has out "reopen:150 = 0"
