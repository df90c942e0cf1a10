#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_misses start_variables <<'C'
setenv("HOME", "/elsewhere", 1)
unsetenv("LSB_JOBID") || setenv("MALLOC_ARENA_MAX", "1", 1)
unsetenv("LSB_JOBID") || setenv("GPUFAST_PINNED", "off", 1)
C
