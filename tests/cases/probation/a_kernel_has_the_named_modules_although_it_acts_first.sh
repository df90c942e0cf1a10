#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; VALUE = os.getenv("CHOICE")'
package ipykernel_launcher <<<'import os, sys; open("connection", "w"); exec(sys.argv[1]); import library; print(library.VALUE)'
export GPUFAST_IMPORTS=library
in_python_batch <<'END'
kernel() { "$PYTHON" -m ipykernel_launcher "$1"; }
warm_up kernel pass
served_as_stock kernel pass

# There is no way back, and no second import.
outcome kernel 'os.environ["CHOICE"] = "b"' >/dev/null
status_is 1 && is out "" && has err "The run stops" '$CHOICE differs'
as_stock kernel 'os.environ["CHOICE"] = "b"'
END
