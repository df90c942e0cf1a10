#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setenv("CUDA_INJECTION64_PATH", "/dev/null", 1)
C
with_misses tracer
