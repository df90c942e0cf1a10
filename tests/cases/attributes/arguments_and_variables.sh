#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'puts(argv[1]), puts(getenv("TMPDIR")), fflush(stdout), system("cd /proc/$PPID; tr \\\\0 . <cmdline; grep -ao TMPDIR=/new environ")'
launcher_that <<'C'
setenv("TMPDIR", "/new", 1)
C
in_batch <<<'warm ./job old; equal "$(served ./with ./job new)" "$(GPUFAST=off ./with ./job new)"'
