#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
dup2(0, 300)
C
with_misses many_descriptors
