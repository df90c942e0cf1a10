#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'puts("ran")'
in_batch <<'S'
server=$(pgrep -s 0 -x gpufast-batch)
warm ./job && pkill -STOP -s 0 gpufast-standby
(sleep 0.03 && pkill -KILL -s 0 gpufast-standby) &
equal "$(./job)" ran && wait
warm ./job && pkill -STOP -s 0 gpufast-standby
equal "$(served timeout 5 ./job)" ran
warm ./job && kill -STOP $(in_batch_named gpufast-templat) $(in_batch_named gpufast-waiter) $(in_batch_named gpufast-standby)
equal "$(timeout 5 ./job && timeout 5 ./job)" $'ran\nran'
warm ./job && kill -STOP "$server"
equal "$(missed "does not answer" timeout 1.5 ./job)" ran
kill -KILL "$server"
equal "$(./job)" ran
until_true eval '! pgrep -s 0 -r D,R,S,T "^gpufast-(standby|templat)"'
S
