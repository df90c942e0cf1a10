#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export GPUFAST_QUEUES=learned
gets() { # QUEUES COPY_QUEUES COMMAND...
    fresh
    logged GPUFAST_LEVEL=fast "${@:3}"
    lacks err "queues: applied"
    logged GPUFAST_LEVEL=fast "${@:3}" 'sh:env | grep -c "CONNECTIONS=[12]"'
    has calls "queues $1, copy queues $2"
    has out $'\n0\nsh:env'
}
gets 2 1 static launch
gets 5 1 static streams:3
gets 8 1 static streams:8
gets 4 1 static start:0 start:0 wait launch
gets 3 8 static copy:async copy-on-new-stream
gets 8 8 SIM_CARDS=2 static select-all launch
gets 4 8 CUDA_DEVICE_MAX_CONNECTIONS=4 static launch
gets 2 4 CUDA_DEVICE_MAX_COPY_CONNECTIONS=4 static launch
