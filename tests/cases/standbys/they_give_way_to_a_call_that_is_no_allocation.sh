#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARD_FILE=$PWD/card
job_that
in_batch <<'S'
warm ./job
equal "$(SIM_STREAM_MIB=15600 static launch streams:1 | tail -n 1)" "streams:1 = 0"
S
