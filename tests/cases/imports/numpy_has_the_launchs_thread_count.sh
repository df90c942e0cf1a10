#!/bin/bash
. "$(dirname "$0")/../python.sh"

package blas <<<'import os; THREADS = os.environ.get("BLAS_THREADS") or len(os.sched_getaffinity(0))'
script <<<'import blas; print(blas.THREADS)'
in_python_batch <<'END'
warm_up job
BLAS_THREADS=7 as_stock job
has err "a variable differs that its imports may have read: BLAS_THREADS"
as_stock taskset -c 0 "$PYTHON" job.py
has err python_surroundings
END
