#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_misses processor_settings <<'C'
prctl(53 /* speculation */, 0 /* store bypass */, 4, 0, 0)
prctl(53, 1 /* indirect branches */, 4, 0, 0)
prctl(62 /* a core cookie */, 1, 0, 0, 0)
C
