#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'printf("%o", umask(0))'
launcher_that <<'C'
umask(027)
C
in_batch <<<'warm ./job old; equal "$(served ./with ./job new)" "$(GPUFAST=off ./with ./job new)"'
