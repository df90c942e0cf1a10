#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_CARDS=3 SIM_CONTEXT_MS=20 GPUFAST_CARDS=all linked
is out "3 0 0 0 0 0 0"
counts calls "made " 3
