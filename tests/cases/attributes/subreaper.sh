#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
prctl(PR_SET_CHILD_SUBREAPER, 1)
C
with_misses subreaper
