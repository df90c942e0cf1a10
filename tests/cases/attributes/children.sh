#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
if (!fork()) _exit(0)
C
with_misses children
