#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import sys; print(sys.argv[1:])'
in_python_batch <<'END'
warm_up "$PYTHON" -mjob one
served_as_stock "$PYTHON" -mjob two
END
