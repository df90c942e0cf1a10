#!/bin/sh
# Usage: mps.sh start|stop. A private MPS daemon at $CUDA_MPS_PIPE_DIRECTORY, for the benchmark.
export CUDA_MPS_LOG_DIRECTORY="${CUDA_MPS_PIPE_DIRECTORY:?}"
if [ "$1" = start ]; then
    mkdir -p "$CUDA_MPS_PIPE_DIRECTORY" && nvidia-cuda-mps-control -d
else
    echo quit | nvidia-cuda-mps-control
fi
