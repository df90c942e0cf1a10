#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'sigset_t mask; sigprocmask(0, NULL, &mask); printf("%d %d %p", sigismember(&mask, SIGUSR1), sigismember(&mask, SIGTERM), signal(SIGHUP, SIG_DFL))'
launcher_that <<'C'
sighold(SIGUSR1), signal(SIGHUP, SIG_IGN)
C
in_batch <<<'warm ./job old; equal "$(served ./with ./job new)" "$(GPUFAST=off ./with ./job new)"'
