#!/bin/bash
. "$(dirname "$0")/../python.sh"

script </dev/null
in_python_batch <<'END'
job && rm gpufast/*.imports
RANK=0 LOCAL_RANK=0 missed python_rank job
equal "$(echo gpufast/*.imports)" "gpufast/*.imports"
END
