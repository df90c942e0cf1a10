#!/bin/bash
#SBATCH --gpus=1
#SBATCH --time=00:30:00
# Usage: sbatch job.sbatch PROGRAM INPUT...  Many short runs in one job.
set -e
module load gpufast

# gpufast batch holds a keeper and adopts the helpers. It ends them all before it returns, so Slurm
# has nothing to wait for.
program=$1
shift
printf '%s\0' "$@" | gpufast batch --level max -- xargs -0 -n 1 "$program"
