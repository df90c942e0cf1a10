#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) return 1
C
with_misses no_new_privs
