#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import sys; print(sys.flags.optimize, sys.warnoptions, sys.flags.utf8_mode)'
in_python_batch <<'END'
warm_up "$PYTHON" -W ignore job.py
for launch in "$PYTHON -W ignore -O" "$PYTHON -W error" "env PYTHONUTF8=1 $PYTHON -W ignore"; do
    as_stock $launch job.py
    has err python_command
done
END
