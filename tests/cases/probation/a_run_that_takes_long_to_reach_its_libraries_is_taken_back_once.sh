#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script first.py <<<'import heavy'
script <<'END'
import sys
print("started", flush=True)
while "SigCgt:\t0000000040" in (status := open("/proc/self/status").read()) or "SigCgt:\t0000000140" in status: pass
import heavy
END
in_python_batch <<'END'
warm_up "$PYTHON" first.py
taken_back "it takes too long" job
as_stock job
lacks err "took the job back"
END
