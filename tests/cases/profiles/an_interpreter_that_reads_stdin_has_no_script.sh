#!/bin/bash
. "$(dirname "$0")/../lib.sh"

PYTHONPATH=$CASES PYTHONDONTWRITEBYTECODE=1 fast "$PYTHON" <<<'import gpu; gpu.use_card()'
equal "$(learned program) [$(learned script)]" "$(realpath "$PYTHON") []"
