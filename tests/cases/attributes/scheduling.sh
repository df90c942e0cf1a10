#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
prctl(PR_SET_TIMERSLACK, 1234)
C
with_misses scheduling
