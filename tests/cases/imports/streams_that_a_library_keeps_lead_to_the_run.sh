#!/bin/bash
. "$(dirname "$0")/../python.sh"

package torch <<<'import logging, sys; OUT = sys.stdout; log = logging.getLogger("torch"); log.addHandler(logging.StreamHandler())'
script <<'END'
import sys, torch
sys.stdout.reconfigure(line_buffering=True)
torch.log.error("logged")
print("printed", sys.stdout.seekable() and sys.stdout.tell(), file=torch.OUT)
END
in_python_batch <<'END'
piped() { job | cat; }
appended() { echo before; job; }
unbuffered() { "$PYTHON" -u job.py; }
for way in piped appended unbuffered; do warm_up $way; served_as_stock $way; has err "imports: applied"; done
END
