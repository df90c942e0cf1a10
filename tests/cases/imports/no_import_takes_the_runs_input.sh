#!/bin/bash
. "$(dirname "$0")/../python.sh"

package greedy <<<'import sys; LINE = sys.stdin.readline()'
script <<<'import greedy; print(repr(greedy.LINE))'
in_python_batch <<'END'
fed() { echo mine | job; }
warm_up fed
served_as_stock fed
has err "reads stdin"
END
