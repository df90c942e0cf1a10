#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setsid()
C
with_misses session_leader
