#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gpufast keep -d --idle 900ms
file=$(readlink /proc/"$(keeper_pid)"/fd/* | grep /keeper-)
shimmed static count sleep:2000 'sh:gpufast keep --status'
has out "a keeper is running (pid"
until_true no_keeper_runs
until_true test ! -e "$file"
