#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setrlimit(RLIMIT_STACK, &(struct rlimit){3 << 20, 3 << 20})
C
with_misses stack_limit
