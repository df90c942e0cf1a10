#!/bin/bash
. "$(dirname "$0")/../lib.sh"

early SIM_INIT_MS=1000 static sleep:200
has calls "cuInit 0 thread"
lacks calls "made "
