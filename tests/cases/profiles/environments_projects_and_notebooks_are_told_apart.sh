#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export PYTHONPATH=$CASES PYTHONDONTWRITEBYTECODE=1
first_then_known() { fast "$@" && has log "this is a first run" && fast "$@" && has log "profile: applied"; }
echo 'import gpu; gpu.use_card()' | tee job.py >ipykernel_launcher.py
for name in one two; do
    "$PYTHON" -m venv --without-pip $name
    first_then_known $name/bin/python job.py
    first_then_known JPY_SESSION_NAME=$name.ipynb "$PYTHON" -m ipykernel_launcher
    cp job.py $name
    (cd $name && first_then_known "$PYTHON" -m job)
done
