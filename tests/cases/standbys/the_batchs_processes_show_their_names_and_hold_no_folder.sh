#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<'END'
warm ./job an-argument
for name in gpufast-{template,waiter,standby}; do
    pid=$(in_batch_named "${name::15}" | head -n 1)
    equal "$(tr -d '\0' <"/proc/$pid/cmdline")" "$name"
    equal "$(readlink "/proc/$pid/cwd")" /
done
END
