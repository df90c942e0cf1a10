#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
if (prctl(53 /* speculation */, 0, 4, 0, 0) && prctl(53, 1, 4, 0, 0) && prctl(62 /* a core cookie */, 1, 0, 0, 0)) return 1
C
with_misses processor_settings
