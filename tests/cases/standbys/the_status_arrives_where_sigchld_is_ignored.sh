#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'return signal(SIGCHLD, SIG_DFL) == SIG_IGN ? 7 : 1'
launcher_that <<<'signal(SIGCHLD, SIG_IGN)'
in_batch <<'END'
warm ./with ./job
run timeout 20 ./with ./job
has err "standby: applied"
status_is 7
END
