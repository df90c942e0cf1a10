#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed GPUFAST_SYNC=block static event:200000
has calls slept
shimmed GPUFAST_SYNC=yield static event:200000
has calls spun
