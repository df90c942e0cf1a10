#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
for pair in "SIM_EXCLUSIVE=1 exclusive" "SIM_MPS=1 MPS" "SIM_OTHERS_MIB=13000 memory"; do
    rm -rf gpufast
    CAUSE=${pair#* } in_batch <<END
export ${pair% *}
./job && ./job
# A standby stays on a full card while a helper may be about to free it.
until_true eval 'sleep 0.7; ./job 2>err; grep -q "standby: skipped.*\$CAUSE" err'
END
done
