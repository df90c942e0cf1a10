#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
if (write(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "777", 3) < 0) return 1
C
with_misses memory_settings
