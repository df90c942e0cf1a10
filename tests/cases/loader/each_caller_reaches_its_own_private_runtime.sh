#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same GPUFAST_LOG=summary SIM_CONTEXT_MS=20 host libmodule12.so libmodule13.so
is out $'runtime 12000: 0 0\n= 101\nruntime 13000: 0 0\n= 101'
has err "defer: applied"
