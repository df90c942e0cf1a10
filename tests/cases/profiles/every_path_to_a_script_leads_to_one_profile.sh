#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export PYTHONPATH=$CASES PYTHONDONTWRITEBYTECODE=1
mkdir project && ln -s project link
echo 'import gpu; gpu.use_card()' >project/train.py
fast "$PYTHON" project/train.py
for path in "$PWD/project/train.py" "$PWD/link/train.py" link/../link/train.py; do
    fast "$PYTHON" "$path"
    has log "profile: applied"
done
