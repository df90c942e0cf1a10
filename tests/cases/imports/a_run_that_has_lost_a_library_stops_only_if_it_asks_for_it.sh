#!/bin/bash
. "$(dirname "$0")/../python.sh"

package needed <<<'import os; VALUE = os.getenv("CHOICE")'
package library <<<'import needed'
package ipykernel_launcher <<<'import os, sys; open("connection", "w"); exec(sys.argv[1])'
export GPUFAST_IMPORTS=library
in_python_batch <<'END'
kernel() { "$PYTHON" -m ipykernel_launcher "$1"; }
warm_up kernel "import library"
as_stock kernel 'os.environ["CHOICE"] = "b"; import needed; print(needed.VALUE)'
has err "standby: applied"
END
