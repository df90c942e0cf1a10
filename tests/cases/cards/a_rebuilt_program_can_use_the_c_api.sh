#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run SIM_CARDS=2 SIM_CONTEXT_MS=20 api
has out $' 101 1 0 0 0 12 0\n'
counts calls cuDevicePrimaryCtxReset_v2 2
counts calls destroyed 2
run SIM_CARDS=2 GPUFAST=off api
has out $' 101 1 0 0 0 12 0\n'
run SIM_FAULT=cuInit:100 api
has out $' 100 100 100 100 0 0 100\n'
