#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_CONTEXT_MS=50 setarch -R address-sanitized set:0 churn:9 launch
has out "launch = 1"
