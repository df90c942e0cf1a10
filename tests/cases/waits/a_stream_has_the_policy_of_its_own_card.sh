#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_CARDS=2 GPUFAST_SYNC=adaptive,1:spin static set:1 start:0 set:0 wait getdev
has calls spun
same SIM_CARDS=2 GPUFAST_SYNC=1:adaptive static set:1 start:0 set:0 wait getdev
lacks calls spun
