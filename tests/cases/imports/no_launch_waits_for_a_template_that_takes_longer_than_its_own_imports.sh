#!/bin/bash
. "$(dirname "$0")/../python.sh"

# Under the guard, the stand-in never ends.
package library <<<$'import sys\nwhile type(sys.argv) is not list: pass'
mkdir app
for i in {1..3000}; do echo 'import os, sys, library' >"app/m$i.py" && echo "from . import m$i"; done >app/__init__.py
script <<<'import app'
in_python_batch <<'END'
for _ in 1 2 3; do timeout 60 "$PYTHON" job.py 2>err; has err "imports: skipped"; done
gpufast status >shown && has shown "A template is importing now"
in_batch_named gpufast-templat >templates
END
while read -r pid; do until_true is_gone "$pid"; done <templates
