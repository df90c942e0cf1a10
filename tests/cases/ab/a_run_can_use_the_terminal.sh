#!/bin/bash
. "$(dirname "$0")/../lib.sh"

quick="gpufast ab -r 2 -w 0 --back-to-back 0 --breakdown 0"
run timeout 60 script -qec "$quick -- sh -c 'stty sane </dev/tty'; echo status \$?" /dev/null
has out "status 0"
run timeout 60 script -qec "bash -mc '$quick -- stty -F /dev/tty sane & wait'" /dev/null
has out "needs the terminal"
