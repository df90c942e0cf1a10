#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package other </dev/null
script <<<'import heavy, other'
in_python_batch <<'END'
warm_up "$PYTHON" "$CASES/on_terminal.py" 80 "$PYTHON" job.py
served_as_stock job
for template in $(in_batch_named gpufast-templat); do files_of "$template"; done >files
has files socket
lacks files /dev/pt
END
