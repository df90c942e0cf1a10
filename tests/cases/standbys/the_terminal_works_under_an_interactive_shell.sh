#!/bin/bash
. "$(dirname "$0")/../lib.sh"

"$PYTHON" "$SOURCE/tests/terminal.py" jobs gpufast batch --level max --log debug -- bash --norc >screen || fail "$(<screen)"
counts screen 'runs in a standby' 2
