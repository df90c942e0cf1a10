#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import heavy'
in_python_batch <<'END'
warm_up job
SLURM_JOB_ID=1 SLURM_PROCID=1 SLURM_LOCALID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 missed python_rank job
RANK=0 LOCAL_RANK=0 WORLD_SIZE=2 missed python_rank job
OMPI_COMM_WORLD_RANK=0 SLURM_STEP_NUM_TASKS=1 missed python_rank job

RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 served_as_stock job
SLURM_JOB_ID=1 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 served_as_stock job
END
