#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'print("ran")'
in_python_batch <<'END'
from_stdin() { "$PYTHON" /dev/stdin <job.py; }
from_pipe() { "$PYTHON" <(cat job.py); }
for way in from_stdin from_pipe; do for _ in 1 2 3 4; do as_stock $way; done; done
END
