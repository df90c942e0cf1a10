#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gives() { run gpufast batch --quiet "${@:3}" && status_is "$1" && is out "$2" && lacks err gpufast:; } # STATUS OUTPUT COMMAND...

gives 9 fast sh -c 'echo $GPUFAST_LEVEL; exit 9'
gives 0 default --level default -- sh -c 'echo $GPUFAST_LEVEL'
gives 0 text cat <<<text
gives 138 "" sh -c 'kill -USR1 $$'
gives 0 "$(run grep -E '^Sig(Blk|Ign)' /proc/self/status && cat out)" grep -E '^Sig(Blk|Ign)' /proc/self/status
gives 0 "" sh -c 'sleep 60 >&- 2>&- & echo $! >pid'
kill "$(<pid)"
gives 3 caught sh -c 'trap "echo caught; exit 3" TERM; kill $PPID; sleep 5 >&- & wait'
run gpufast batch --quiet no-such-program
status_is 127
is out ""
