#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

in_supervised_batch <<'S'
for way in setsid setpgid raw; do
    for signal in TERM KILL; do
        start_family $way
        sleep 0.3
        grep -q 'SigBlk:.*f.......$' /proc/$launch/status || fail "the proxy has unblocked glibc's own signals"
        kill -USR1 -- -$launch && heard "0 1 2"
        kill -USR1 -- -$launch && heard "0 1 2"
        pkill -USR1 -P $launch && heard "1 2"
        kill -$signal -- -$launch
        all_end
    done
done
S
