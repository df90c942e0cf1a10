#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import heavy, sys; print(sys.flags.optimize, sys.warnoptions, sys.flags.utf8_mode, sys.path)'
mkdir elsewhere
in_python_batch <<'END'
warm_up "$PYTHON" -W ignore job.py
served_as_stock "$PYTHON" -Wignore job.py
for launch in "$PYTHON -W ignore -O" "$PYTHON -W error" "env PYTHONUTF8=1 $PYTHON -W ignore"; do
    as_stock $launch job.py
    has err "standby: skipped"
done

export PYTHONPATH=$PYTHONPATH:. # which the interpreter makes absolute as it starts
warm_up job
moved() (cd elsewhere && "$PYTHON" ../job.py)
as_stock moved
END
