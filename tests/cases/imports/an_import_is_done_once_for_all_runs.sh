#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'import json'
script <<<'import sys, heavy; print(sys.argv, sys.path[0], __name__, __file__, sorted(globals()))'
in_python_batch <<'END'
warm_up job
before=$(imports_of heavy)
for words in "" a "a b c d e f g"; do outcome job $words >/dev/null; done
equal "$(imports_of heavy)" "$before"
served_as_stock job "two words" "" $'\xff'
END
