#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'sum(range(5000000))'
cat >job.py <<'END'
import os, gpu, heavy
if not os.fork():
    gpu.use_card(); raise SystemExit
os.wait()
END
in_python_batch <<<'warm_up job; served_as_stock job; counts err "s ahead" 1'
