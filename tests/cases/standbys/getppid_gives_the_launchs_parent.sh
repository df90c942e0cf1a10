#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'printf("%d ", getppid()), fflush(stdout); if (*argv[1] == '\''e'\'') execlp("sh", "sh", "-c", "echo $PPID", NULL)'
in_batch <<'S'
warm ./job warm
GPUFAST_LOG=debug ./job exec >said 2>err
has err "runs in a standby"
equal "$(<said)" "$$ $$"
S

job_that 'clearenv(), printf("%d", getppid())'
in_batch <<<'warm ./job; served ./job >said; is said $$'
