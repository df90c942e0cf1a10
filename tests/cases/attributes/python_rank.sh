#!/bin/bash
. "$(dirname "$0")/../python.sh"

script </dev/null
in_python_batch <<<'export SLURM_PROCID=1 SLURM_LOCALID=1 SLURM_STEP_ID=0; warm_up job; as_stock job; has err python_rank'
