#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export PYTHONPATH=$CASES PYTHONDONTWRITEBYTECODE=1
cat >job.py <<'END'
import os, gpu
gpu.use_card()
print([path for path in map(os.path.realpath, os.scandir("/proc/self/fd")) if "job.py" in path or "/gpufast/" in path])
END
equal "$(fast "$PYTHON" job.py)" "[]"
