#include "common/system/scheduler.h"

#include <limits.h>
#include <stdlib.h>

/* A list ends with NULL. The innermost launcher is first: mpirun and torchrun run in Slurm. */
static const char *first_set(const char *const names[])
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return value;
    }
    return NULL;
}

static int first_number(const char *const names[])
{
    const char *value = first_set(names);
    char *end = NULL;
    long number = value ? strtol(value, &end, 10) : -1;
    return number >= 0 && number <= INT_MAX && !*end ? (int)number : -1;
}

const char *job_id(void)
{
    return first_set((const char *const[]){"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", NULL});
}

int job_rank(void)
{
    return first_number((const char *const[]){"RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK",
                                              "PMI_RANK", "PALS_RANKID", "PMIX_RANK",
                                              "SLURM_PROCID", NULL});
}

/* In turn: torchrun, Open MPI, MVAPICH, MPICH and Intel MPI, Cray PALS, Slurm. */
int job_local_rank(void)
{
    return first_number((const char *const[]){"LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
                                              "MV2_COMM_WORLD_LOCAL_RANK",
                                              "MVP_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                              "PALS_LOCAL_RANKID", "SLURM_LOCALID", NULL});
}
