#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setenv("ONE_MORE", "1", 1)
C
with_misses variable_count
