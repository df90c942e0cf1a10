#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'printf("%d", getpgid(0) == getpgid(getppid()))'
launcher_that <<'C'
setpgid(0, 0)
C
in_batch <<<'warm ./job old; equal "$(served ./with ./job new)" "$(GPUFAST=off ./with ./job new)"'
