#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (atoi(argv[1]) < 0) signal(SIGUSR1, SIG_DFL), raise(-atoi(argv[1])); return atoi(argv[1])'
launcher_that <<'C'
int status;
signal(SIGUSR1, SIG_IGN); /* which the run undoes, and so must its proxy */
if (fork()) return wait(&status), printf("%d", WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status)), 0
C
in_batch <<'S'
for end in 143 -15 -10 -9 0; do
    warm ./with ./job 0
    equal "$(GPUFAST_LOG=debug ./with ./job $end 2>err)" $end
    has err "runs in a standby"
done
S
