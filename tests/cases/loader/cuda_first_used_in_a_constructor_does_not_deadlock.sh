#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for cards in used all; do
    same GPUFAST_CARDS=$cards SIM_CONTEXT_MS=20 MODULE_EARLY=1 timeout 20 host libmodule13.so
    status_is 0
done
