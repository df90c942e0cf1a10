#!/bin/bash
. "$(dirname "$0")/../python.sh"

package slow <<<$'import os, time\nwhile os.path.isdir("hold") and not os.access("go", os.R_OK): time.sleep(0.02)'
script <<<'import slow'
in_python_batch <<'END'
job && mkdir hold
"$PYTHON" job.py & # which forks the template
until_true pgrep -s 0 -x gpufast-templat >/dev/null
timeout -s KILL 0.5 "$PYTHON" job.py || true
for _ in 1 2 3; do gpufast status --json | json /dev/stdin '.held.host_bytes > 0'; done
touch go && wait
END
