#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (atoi(argv[1])) printf("%d", getpid()), fflush(stdout), raise(SIGSTOP), creat("continued", 0600)'
in_batch <<'S'
warm ./job 0
./job 1 >run 2>err &
echo $! >proxy
is_stopped() { state_is "$(<proxy)" T; }
until_true is_stopped
S
[ "$(<run)" != "$(<proxy)" ] || fail "it was not served"
sleep 0.3
[ ! -e continued ] || fail "the job was continued"
kill -CONT "$(<proxy)"
until_true test -e continued
