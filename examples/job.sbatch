#!/bin/bash
#SBATCH --gpus=1
#SBATCH --time=00:30:00
# Usage: sbatch job.sbatch PROGRAM INPUT...  Many short runs in one job, with a keeper.
set -e
module load gpufast

# Every run then skips most of the driver's start, and hands its teardown off. Slurm waits a second
# for whatever a script leaves behind, so the keeper is stopped first.
gpufast keep --detach
trap 'gpufast keep --stop' EXIT

program=$1
shift
for input in "$@"; do
    "$program" "$input"
done
