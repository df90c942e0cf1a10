#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cat >session <<'END'
. "$CASES/lib.sh"
gpufast batch sh -c 'static launch; echo ${GPUFAST_BATCH#*:} >folder; sleep 0.3; kill -9 $PPID; static launch; touch over' || true
until_true test -e over
until_true eval '! pgrep -s 0 -r D,R,S ^gpufast- >/dev/null'
END
for level in fast max; do
    rm -f over
    run GPUFAST_LEVEL=$level setsid -w bash session
    status_is 0
    is out $'launch = 1\nlaunch = 1'
    test ! -e "$(<folder)"
done
