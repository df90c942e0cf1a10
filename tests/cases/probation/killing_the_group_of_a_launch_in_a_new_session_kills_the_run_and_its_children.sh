#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<'END'
import os, subprocess, sys, time, heavy
if sys.argv[1:]:
    child = subprocess.Popen(["sleep", "60"])
    with open("draft", "w") as file: print(os.getpid(), child.pid, file=file)
    os.rename("draft", "pids")
    time.sleep(60 * (sys.argv[1] == "stay"))
END
in_python_batch <<'END'
begin() {
    rm -f pids
    setsid "$PYTHON" job.py "$1" 2>err &
    launch=$!
    until_true test -e pids && read -r run child <pids
    [ "$run" != $launch ] || fail "it was not served"
}
"$PYTHON" job.py & wait && until_true is_idle
for signal in TERM KILL; do
    begin stay && kill -$signal -- -$launch && { wait $launch || true; }
    until_true is_gone "$run" && until_true is_gone "$child"

    begin leave && wait $launch && kill -0 "$child" && kill -$signal -- -$launch
    until_true is_gone "$child"
done

begin stay && kill -KILL $launch && until_true is_gone "$run"
sleep 0.2 && kill "$child" # which has outlived its parent, as it would have
until_true eval '[ -z "$(in_batch_named gpufast-anchor)" ]'
END
