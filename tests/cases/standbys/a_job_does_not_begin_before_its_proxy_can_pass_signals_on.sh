#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'touch(argv[1])'
in_batch <<'END'
has_sent_its_job() { grep -qs ^lock: /proc/"$launch"/fdinfo/* && state_is "$launch" S; } # see served_announce

# The server continues the stopped standby within 0.1 s, so this may come too late.
stop_launch() { # FILE
    warm ./job warm
    pkill -STOP -s 0 gpufast-standby
    standby=$(pgrep -s 0 gpufast-standby | head -n 1)
    ./job "$1" 2>err &
    launch=$!
    until has_sent_its_job || test -e "$1"; do :; done
    kill -STOP $launch && until_true eval "state_is $launch T || test -e $1" && state_is "$standby" T && return
    kill -CONT $launch
    wait $launch && rm "$1" && false
}

# Leaves a launch stopped, whose standby has taken its job.
hold_launch() { # FILE
    until_true stop_launch "$1"
    until_true grep -qs "$1" "/proc/$standby/cmdline"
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
