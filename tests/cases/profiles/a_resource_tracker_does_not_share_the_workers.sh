#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export PYTHONPATH=$CASES PYTHONDONTWRITEBYTECODE=1
for _ in 1 2 3; do equal "$(fast "$PYTHON" "$SOURCE/tests/programs/spawns.py")" False; done
has log "early: applied"
