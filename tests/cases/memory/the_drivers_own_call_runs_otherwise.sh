#!/bin/bash
. "$(dirname "$0")/../lib.sh"

left_to_driver() { same "$@" && has calls cuMemHostAlloc; }

left_to_driver GPUFAST_PINNED=off static pin:64
left_to_driver static pin:7
left_to_driver static open-deep:libplugin.so pin:64
left_to_driver SIM_FAULT=cuMemHostRegister:2 static pin:64
left_to_driver static pin:9000000 # more than the machine has
