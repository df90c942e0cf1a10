#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'system("grep -h Cpus_allowed: /proc/$PPID/task/*/status | uniq")'
launcher_that <<'C'
cpu_set_t one = {0};
CPU_SET(0, &one), sched_setaffinity(0, sizeof one, &one)
C
in_batch <<<'warm ./job old; equal "$(served ./with ./job new)" "$(GPUFAST=off ./with ./job new)"'
