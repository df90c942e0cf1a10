#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for pause in 0 5 20 45 80; do
    early SIM_CONTEXT_MS=30 static sleep:$pause exit:4
    status_is 4
    is err ""
done
