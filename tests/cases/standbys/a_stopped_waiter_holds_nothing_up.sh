#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (atoi(argv[1])) kill(syscall(SYS_getppid), SIGSTOP); return 0'
in_batch <<'S'
warm ./job 0
served timeout 20 ./job 1
until_true has_parked
standby=$(pgrep -s 0 -r R,S -x gpufast-standby | head -n 1)
kill -STOP $(ps -o ppid= "$standby")
timeout 20 gpufast status --release >/dev/null
until_true is_gone "$standby"
S
