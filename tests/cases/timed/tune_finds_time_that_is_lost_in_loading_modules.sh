#!/bin/bash
. "$(dirname "$0")/../lib.sh"

SIM_JIT_MS=100 CUDA_CACHE_DISABLE=1 tune_says "unset CUDA_CACHE_DISABLE" modules -- static count
SIM_JIT_MS=100 CUDA_CACHE_PATH=/dev/null/x tune_says "cannot be written" modules -- static count
SIM_JIT_MS=100 CUDA_CACHE_PATH=. CUDA_CACHE_MAXSIZE=9 tune_says "too small" modules -- static count
SIM_EAGER_MS=100 CUDA_MODULE_LOADING=EAGER tune_says "set CUDA_MODULE_LOADING=LAZY" modules -- static count
tune_says "no time is lost" modules -- static count
