#!/bin/bash
. "$(dirname "$0")/../python.sh"

package rich <<<'import sys; COLOUR = sys.stdout.isatty()'
script <<<'import rich; print("colour:", rich.COLOUR)'
in_python_batch <<'END'
warm_up job
"$PYTHON" -c 'import os, subprocess, sys
outer, inner = os.openpty()
for _ in range(4):
    subprocess.run([sys.executable, "job.py"], stdout=inner, stderr=open("err", "w"))
    assert b"colour: True" in os.read(outer, 99)'
has err "imports: applied"
served_as_stock job
END
