#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setrlimit(RLIMIT_AS, &(struct rlimit){1L << 40, 1L << 40})
C
with_misses address_space_limit
