#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<'END'
# One that is just starting or ending may show neither.
shows() {
    pid=$(in_batch_named "${1::15}" | head -n 1)
    [ "$(tr -d '\0' <"/proc/$pid/cmdline") $(readlink "/proc/$pid/cwd")" = "$1 /" ]
}
warm ./job an-argument
for name in gpufast-{template,waiter,standby}; do until_true shows "$name"; done
END
