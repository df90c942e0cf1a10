#!/bin/bash
. "$(dirname "$0")/../python.sh"

"$PYTHON" -c 'lazy import os' 2>/dev/null || PYTHON=$SOURCE/build/tools/python3.15/bin/python3
[ -x "$PYTHON" ] || skip "there is no Python 3.15"
package library <<<'import os; BACKEND = os.getenv("BACKEND")'
script <<'END'
import os, sys
lazy import library
os.environ["BACKEND"] = sys.argv[1]
print("library" in sys.modules, library.BACKEND)
END
in_python_batch <<<'warm_up job a; warm_up job a; served_as_stock job a; as_stock job b'
