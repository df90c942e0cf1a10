#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cp "$BUILD/sim/static" "it's, mine"
SIM_CARDS=2 tune --try early,cards -o tuned -- sh -c './it*mine sleep:150 set:1 launch; true'
has out "kept: saves" "price: every run takes a context" " gpufast run -- sh -c './it*mine"
run sh -c '. ./tuned; env | grep ^GPUFAST | sort'
is out $'GPUFAST_CARDS=1\nGPUFAST_EARLY=on\nGPUFAST_ONLY=it\'s??mine'
