#!/bin/bash
. "$(dirname "$0")/../python.sh"

package place <<<'import os; FOLDER = os.getcwd()'
script <<<'import place; print(place.FOLDER)'
mkdir other
in_python_batch <<'END'
script=$PWD/job.py
warm_up "$PYTHON" "$script"
cd other
as_stock "$PYTHON" "$script"
has err python_surroundings
END
