#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed SIM_CARDS=4 SIM_HOLD=1 GPUFAST_CARDS=' 1, 3,7' stripped count under-way:2 let-go set:3 malloc
has out "under-way:2 = 1" "malloc = 3"
counts calls "made " 2
has err "names card 7, but the program sees 4"
