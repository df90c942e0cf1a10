#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'printf("%d", getpriority(PRIO_PROCESS, 0))'
launcher_that <<'C'
nice(3)
C
in_batch <<<'warm ./job old; equal "$(served ./with ./job new)" "$(GPUFAST=off ./with ./job new)"'
