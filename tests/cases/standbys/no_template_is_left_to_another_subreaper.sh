#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
launcher_that <<'C'
prctl(PR_SET_CHILD_SUBREAPER, 1);
if (fork()) { while (wait(NULL) > 0); return 0; }
C
in_batch <<'S'
for _ in 1 2 3 4; do timeout 20 ./with ./job 2>>errors; done
has errors "a subreaper stands between the launch and the batch"
S
