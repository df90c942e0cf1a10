#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for change in CUDA_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER=PCI_BUS_ID; do
    early SIM_CARDS=2 CUDA_VISIBLE_DEVICES=0 static putenv:$change set:0 malloc driver-alloc open:libplugin.so plugin
    has out $'set:0 = -3\nmalloc = -3\ndriver-alloc = -3\n' "plugin = -3"
    has err "the program changed CUDA_VISIBLE_DEVICES or" GPUFAST_EARLY=off
    equal "$(wc -l <err)" 1
done
