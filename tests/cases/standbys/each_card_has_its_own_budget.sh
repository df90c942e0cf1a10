#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
export SIM_CARDS=8
seq 240 | gpufast batch --level max --standby 1 -- xargs -P8 -n1 --process-slot-var=CUDA_VISIBLE_DEVICES \
    sh -c './job; sleep 0.02' 2>log
# Each card's first two launches cannot be served.
[ "$(grep -o '[0-9]* of them' log | cut -d' ' -f1)" -ge $(((240 - 16) * 8 / 10)) ] || fail "$(<log)"

in_batch --standby 1 <<'S'
seq 40 | xargs -P4 -n1 ./job
CUDA_VISIBLE_DEVICES=0 xargs -P4 -n1 ./job < <(seq 40) # the same card by another name
sleep 0.5
equal "$(parked) $(stat -c %a "${GPUFAST_BATCH#*:}")" "1 700"
S
