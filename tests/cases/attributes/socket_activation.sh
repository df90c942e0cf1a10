#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setenv("LISTEN_PID", "1", 1)
C
with_misses socket_activation
