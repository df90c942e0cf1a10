#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
for pair in "SIM_EXCLUSIVE=1 exclusive" "SIM_MPS=1 MPS" "SIM_OTHERS_MIB=13000 memory"; do
    rm -rf gpufast
    in_batch <<<"export ${pair% *}; until_true eval './job 2>err; lacks err standby:\ applied; grep -q standby:.*${pair#* } err'; equal \$(parked) 0"
done
