#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for i in {1..1000}; do SIM_LOG='' PMI_RANK=$i GPUFAST_REPORT=reports LD_PRELOAD=$SHIM static count sleep:500 >/dev/null & done
wait
cat reports/* | jq -s . >a.json
json a.json '[.[].rank] | sort == [range(1; 1001)]'
