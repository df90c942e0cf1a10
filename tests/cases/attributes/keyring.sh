#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
if (prctl(PR_GET_SECCOMP) || syscall(SYS_keyctl, 1 /* join a new one */, NULL) < 0) return 1
C
with_misses keyring
