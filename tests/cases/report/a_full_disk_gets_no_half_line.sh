#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir reports
with_tmpfs "-o size=4k reports" 'echo >reports/filler && GPUFAST_REPORT=reports LD_PRELOAD=$SHIM static launch && ls reports'
is out $'launch = 1\nfiller'
