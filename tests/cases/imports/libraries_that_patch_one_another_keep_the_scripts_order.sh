#!/bin/bash
. "$(dirname "$0")/../python.sh"

package other <<<'def solve(): return "exact"'
package heavy <<<'import other; other.solve = lambda: "approximate"'
package library <<<'import sys; from other import solve; HAS_HEAVY = "heavy" in sys.modules'
script <<<'import heavy, library; print(library.solve(), library.HAS_HEAVY)'
script reversed.py <<<'import library, heavy; print(library.solve(), library.HAS_HEAVY)'
in_python_batch <<'END'
warm_up job
as_stock "$PYTHON" reversed.py && until_true is_idle
served_as_stock "$PYTHON" reversed.py
served_as_stock job

package library <<<'from other import solve; HAS_HEAVY = None'
warm_up job
as_stock "$PYTHON" reversed.py
END
