#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
if (unshare(CLONE_NEWUTS)) return 1
C
with_misses namespaces
