#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARDS=3
fast stripped set:2 launch
SIM_HOLD=1 fast stripped count under-way:1 let-go set:2 launch >out
has out "under-way:1 = 1"
fast stripped set:1 launch
fast stripped set:1 launch
counts calls "made " 1
