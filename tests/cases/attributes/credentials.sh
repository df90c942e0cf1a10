#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
if (prctl(PR_CAPBSET_DROP, 25 /* CAP_SYS_TIME */)) return 1
C
with_misses credentials
