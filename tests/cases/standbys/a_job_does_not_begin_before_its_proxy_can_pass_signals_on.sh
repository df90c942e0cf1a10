#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'touch(argv[1])'
in_batch <<'END'
has_sent_its_job() { grep -qs ^lock: /proc/"$launch"/fdinfo/* && state_is "$launch" S; } # see served_announce

# Leaves a launch stopped, whose standby has taken its job.
hold_launch() { # FILE
    warm ./job warm
    pkill -STOP -s 0 gpufast-standby
    ./job "$1" 2>err &
    launch=$!
    until_true has_sent_its_job
    kill -STOP $launch && until_true state_is $launch T
    pkill -CONT -s 0 gpufast-standby
    until_true eval "pgrep -s 0 -f '^./job $1' | grep -qvx $launch || test -e $1"
    sleep 0.3
    [ ! -e "$1" ] || fail "the job has run while its launch was stopped"
}

hold_launch continued
kill -CONT $launch && wait $launch
test -e continued
has err "standby: applied"

hold_launch killed
kill -KILL $launch
until_true eval "! pgrep -s 0 -f '^./job killed'"
test ! -e killed
END
