#!/bin/bash
. "$(dirname "$0")/../lib.sh"

SIM_HOLD=1 SIM_CARDS=2 emulated shim shared select-all under-way:2 let-go launch
has out $'under-way:2 = 1\nlet-go = 0\nlaunch = 1'
