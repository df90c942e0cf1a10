#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'system("cat /proc/$PPID/limits")'
launcher_that <<'C'
setrlimit(RLIMIT_NOFILE, &(struct rlimit){500, 600}), setrlimit(RLIMIT_CPU, &(struct rlimit){99, 99})
C
in_batch <<<'warm ./job old; equal "$(served ./with ./job new)" "$(GPUFAST=off ./with ./job new)"'
