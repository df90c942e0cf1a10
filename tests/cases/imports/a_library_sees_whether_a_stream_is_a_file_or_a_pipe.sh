#!/bin/bash
. "$(dirname "$0")/../python.sh"

package kinds <<<'import os, stat; pipes = [stat.S_ISFIFO(os.fstat(number).st_mode) for number in (0, 1)]'
script <<<'import kinds; print(kinds.pipes)'
in_python_batch <<'END'
from_pipe() { echo | job; }
to_pipe() { job <job.py | cat; }
for way in from_pipe to_pipe; do
    warm_up $way
    served_as_stock $way
    has err "imports: applied"
done
END
