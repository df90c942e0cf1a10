#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<'S'
warm ./job
sleep 60 &
kill -STOP $!
served ./job && sleep 0.2
equal "$(ps -o state= -p $!)" T
kill -KILL $!
S
