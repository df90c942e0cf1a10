#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
sighold(SIGUSR1), raise(SIGUSR1)
C
with_misses pending_signals
