#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
mkdir project && echo 'import heavy' >project/__init__.py
script project/train.py </dev/null
in_python_batch <<'END'
job() { "$PYTHON" -m project.train; }
warm_up job
job_does_not_import heavy
END
