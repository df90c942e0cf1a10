#!/bin/bash
. "$(dirname "$0")/../lib.sh"

set -m # or the shell has its background job ignore SIGQUIT
for signal in QUIT USR1 ALRM RTMIN KILL; do
    rm -f pid
    gpufast ab -r 2 -- sh -c 'echo $$ >pid; exec sleep 600' &
    until_true test -s pid
    kill -$signal $!
    until_true is_gone "$(<pid)"
done
