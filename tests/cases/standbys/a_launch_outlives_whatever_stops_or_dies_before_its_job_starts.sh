#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'puts("ran")'
in_batch <<'S'
server=$(pgrep -s 0 -x gpufast-batch)
warm ./job && pkill -STOP -s 0 gpufast-standby
(sleep 0.3 && pkill -KILL -s 0 gpufast-standby) &
equal "$(./job)" ran
warm ./job && pkill -STOP -s 0 gpufast-standby
equal "$(missed "its standby has died" ./job)" ran
warm ./job && kill -STOP "$server"
equal "$(missed "does not answer" ./job)" ran
kill -KILL "$server"
equal "$(./job)" ran
until_true eval '! pgrep -s 0 -r D,R,S,T "^gpufast-(standby|templat)"'
S
