#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# Inherited over execve, and set by the run itself past the C library.
job_that 'if (*argv[1] == '\''r'\'') syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGTERM); if (*argv[1] != '\''w'\'') touch("ready"), sleep(20), touch("outlived")'
launcher_that <<<'prctl(PR_SET_PDEATHSIG, SIGTERM)'
in_batch <<'S'
for command in "./with ./job inherited" "./job raw"; do
    rm -f ready && warm ./job warm
    (GPUFAST_LOG=debug $command 2>err & echo $! >pid && until_true test -e ready)
    until_true eval '! kill -0 "$(<pid)" 2>/dev/null'
    has err "runs in a standby"
    test ! -e outlived
done
S
