#!/bin/bash
. "$(dirname "$0")/../kernels.sh"

in_kernels_batch <<'S'
warm_kernels 3 ./images 0 1 module 0
equal "$(served ./images 0 1 module 0)" "10 11 13 10 "
has err "ahead: 3 of 4 images"
equal "$(sed '/cuFuncGetAttribute/q' calls | grep -c 'loaded image\|brought image')" 0
sleep 0.6
equal "$(served ./images reset module jit 2)" "13 10 12 "
has err "kernels: skipped: it asked for its kernels before"
warm_kernels 1 ./images changed
equal "$(served ./images changed)" "14 "
sleep 0.6 && touch change
equal "$(served ./images changed)" "15 "
S
