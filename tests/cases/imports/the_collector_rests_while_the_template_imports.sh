#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<'END'
import gc
before = gc.get_stats()[0]["collections"]
kept = [[] for _ in range(20000)]
COLLECTIONS = gc.get_stats()[0]["collections"] - before
END
script <<<'import heavy; print(heavy.COLLECTIONS)'
in_python_batch <<<'warm_up job; outcome job >/dev/null; is out 0'

package unshared <<<'import os; KEY = os.urandom(8)'
script <<<'import unshared, heavy; print(heavy.COLLECTIONS)'
in_python_batch <<<'warm_up job; outcome job >/dev/null; has err "each standby imports for itself"; is out 0'
