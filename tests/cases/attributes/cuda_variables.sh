#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# The last digits of two variables move in opposite ways, so that no sum could tell the launches apart.
job_that 'char name[64]; cuDeviceGetName(name, sizeof name, 0); puts(name)'
in_batch <<'S'
export SIM_CARDS=2
CUDA_VISIBLE_DEVICES=0 CUDA_CACHE_PATH=cache1 warm ./job
equal "$(CUDA_VISIBLE_DEVICES=1 CUDA_CACHE_PATH=cache0 missed cuda_variables ./job)" "Simulated card 1"

# Any other variable that the driver has read counts too.
SIM_INIT_MS=1 warm ./job
SIM_INIT_MS=2 missed SIM_INIT_MS ./job
S
