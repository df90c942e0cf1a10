#!/bin/bash
. "$(dirname "$0")/../lib.sh"

survives() { same SIM_INIT_MS=10 GPUFAST_EARLY=on static sleep:40 "$@" && is err "" && has calls "cuInit 0 thread"; }

survives putenv:CUDA_VISIBLE_DEVICES=0 launch
survives putenv:CUDA_DEVICE_ORDER=PCI_BUS_ID launch
survives putenv:CUDA_VISIBLE_DEVICES= count set:0 driver-alloc
survives putenv:CUDA_VISIBLE_DEVICES=1 launch
survives fork:sleep:1 fork:launch fork:fork:launch launch fork:launch
survives open:libplugin.so fork:create fork:set:0 fork:retain:0
survives retain:0 state:0 count state:0 retain:0 state:0 release:0 state:0
survives create launch state:0
survives sleep:60 hold:1 pin:1 use-at-exit
