#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setenv("HOME", "/elsewhere", 1)
C
with_misses start_variables
