#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
int status;
setsid();
if (fork()) return wait(&status), WEXITSTATUS(status)
C
with_misses session
