#!/bin/bash
. "$(dirname "$0")/../python.sh"

"$PYTHON" "$CASES/python/scanned.py" "$SOURCE/shim/python/_gpufast"
