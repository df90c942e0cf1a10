#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARDS=2 SIM_CARD_FILE=$PWD/card
job_that
in_batch <<'S'
CUDA_VISIBLE_DEVICES=0 warm ./job
standby=$(pgrep -s 0 gpufast-standby)
CUDA_VISIBLE_DEVICES=1 static free-mib hold:99000
kill -0 "$standby"
S
