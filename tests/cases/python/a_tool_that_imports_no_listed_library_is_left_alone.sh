#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import heavy'
in_python_batch <<'END'
warm_up job
before=$(ls gpufast)
outcome "$PYTHON" -c 'import json, os; print(os.getpid(), os.readlink("/proc/self"))' >/dev/null
is err "" && equal "$(ls gpufast)" "$before"
gpufast status --json | json /dev/stdin '.runs == 1'
END
