#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_FAULT=cuEventQuery:999 GPUFAST_SYNC=adaptive static event:200000
has calls spun
same SIM_FAULT=cuStream:700 GPUFAST_SYNC=adaptive static launch start:0 wait last
