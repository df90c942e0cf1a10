#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gets_card_2() { shimmed SIM_CARDS=3 GPUFAST_CARDS=rank "$@" stripped count state:2 && has calls "made 2" && counts calls "made " 1; }

for name in OMPI_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID MV{2,P}_COMM_WORLD_LOCAL_RANK PALS_LOCAL_RANKID SLURM_LOCALID; do
    gets_card_2 "$name=5"
done
gets_card_2 SLURM_LOCALID=0 FLUX_TASK_LOCAL_ID=5
gets_card_2 SLURM_LOCALID=0 LOCAL_RANK=5
gets_card_2 SLURM_LOCALID=5 GPUFAST_EARLY=on
