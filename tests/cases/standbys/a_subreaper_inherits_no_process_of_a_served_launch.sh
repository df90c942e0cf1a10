#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
launcher_that <<'C'
int children = 0;
prctl(PR_SET_CHILD_SUBREAPER, 1);
if (fork()) { while (waitpid(-1, NULL, __WALL) > 0) children++; return printf("%d", children), 0; }
C
in_batch <<'END'
warm ./job
served ./with ./job >children
is children 1
END
