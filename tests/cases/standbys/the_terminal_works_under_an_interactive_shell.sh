#!/bin/bash
. "$(dirname "$0")/../lib.sh"

"$PYTHON" "$SOURCE/tests/terminal.py" gpufast batch --level max --log debug -- bash --norc >screen || fail "$(<screen)"
equal "$(count screen 'runs in a standby')" 2
