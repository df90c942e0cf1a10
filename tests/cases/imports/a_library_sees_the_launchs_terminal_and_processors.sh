#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os, sys; FOUND = sys.stdout.isatty(), len(os.sched_getaffinity(0))'
package heavy </dev/null
script <<<'import library; print(library.FOUND)'
script plain.py <<<'import heavy, os, sys; print(os.get_terminal_size(1), sys.stdout.line_buffering)'
in_python_batch <<'END'
on_terminal() { "$PYTHON" "$CASES/on_terminal.py" "$@"; }
warm_up job
as_stock on_terminal 80 "$PYTHON" job.py
has out True && until_true is_idle
served_as_stock on_terminal 80 "$PYTHON" job.py
served_as_stock job
[ "$(nproc)" = 1 ] || taken_back "the set of processors" taskset -c 0 "$PYTHON" job.py

warm_up on_terminal 80 "$PYTHON" plain.py
served_as_stock on_terminal 132 "$PYTHON" plain.py
END
