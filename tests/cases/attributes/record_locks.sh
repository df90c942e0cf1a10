#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
lockf(open("lock", O_RDWR | O_CREAT, 0600), F_LOCK, 0)
C
with_misses record_locks
