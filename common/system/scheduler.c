#include "common/system/scheduler.h"

#include "common/system/processes.h"
#include "common/system/records.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A list ends with NULL. The innermost launcher is first: mpirun and torchrun run in Slurm. */
static const char *first_set(const char *const names[])
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            break;
    }
    return *names;
}

static const char *value_of(const char *name)
{
    return name ? getenv(name) : NULL;
}

static int first_number(const char *const names[])
{
    const char *value = value_of(first_set(names));
    char *end = NULL;
    long number = value ? strtol(value, &end, 10) : -1;
    return number >= 0 && number <= INT_MAX && !*end ? (int)number : -1;
}

/* HTCondor gives no id, but the path of a file that describes the job and no other. */
#define CONDOR_AD "_CONDOR_JOB_AD"

/* A Flux batch script has only the second. */
const char *const JOB_VARIABLES[] = {
    "FLUX_JOB_ID", "FLUX_ENCLOSING_ID", "SLURM_JOB_ID", "PBS_JOBID",
    "LSB_JOBID",   CONDOR_AD,           "JOB_ID",       NULL};

static const char *job_variable(void)
{
    /* Grid Engine's name is too common to count alone. */
    const char *name = first_set(JOB_VARIABLES);
    return name && strcmp(name, "JOB_ID") == 0 && !getenv("SGE_TASK_ID") && !getenv("SGE_ROOT")
               ? NULL
               : name;
}

const char *job_id(void)
{
    return value_of(job_variable());
}

const char *job_name(char name[JOB_NAME_SIZE])
{
    char cluster[48];
    char member[48];
    const char *id = job_id();
    if (!id || strcmp(job_variable(), CONDOR_AD) != 0 ||
        !record_find(id, '\n', cluster, sizeof cluster, record_starts_with, "ClusterId = ") ||
        !record_find(id, '\n', member, sizeof member, record_starts_with, "ProcId = "))
        return id;
    snprintf(name, JOB_NAME_SIZE, "%s.%s", strrchr(cluster, ' ') + 1, strrchr(member, ' ') + 1);
    return name;
}

static bool starts_jobs(const char *name)
{
    return strcmp(name, "slurmstepd") == 0 || strcmp(name, "pbs_mom") == 0 ||
           strcmp(name, "res") == 0 || strcmp(name, "condor_starter") == 0 ||
           starts_with(name, "sge_shepherd") || starts_with(name, "flux-shell") ||
           starts_with(name, "flux-broker");
}

bool job_has_process(int pid)
{
    char entry[256];
    const char *name = job_variable();
    const char *id = name ? process_variable(pid, name, entry, sizeof entry) : NULL;
    return id && strcmp(id, job_id()) == 0;
}

/* The child of the scheduler's daemon, or else the oldest ancestor that was started in the job. */
int job_leader(void)
{
    int oldest = 0;
    struct process process;
    for (int child = getpid(), pid = getppid(); pid > 0 && process_read(pid, &process);
         child = pid, pid = process.parent) {
        if (starts_jobs(process.name))
            return child;
        if (job_has_process(pid))
            oldest = pid;
    }
    return oldest;
}

/* A batch script's own step is -5, which Slurm 26.05 shows; special steps may be unsigned. */
static bool in_slurm_step(void)
{
    return first_number((const char *const[]){"SLURM_STEP_ID", NULL}) >= 0;
}

bool slurm_would_wait(bool has_keeper)
{
    return in_slurm_step() ||
           (first_set((const char *const[]){"SLURM_JOB_ID", NULL}) && !has_keeper);
}

/* sbatch gives a job script the variables of task 0, although it is no rank of anything. */
static const char *if_slurm_task(const char *name)
{
    bool is_script = getenv("SLURM_JOB_ID") && !in_slurm_step();
    return is_script ? NULL : name;
}

int job_rank(void)
{
    return first_number((const char *const[]){
        "RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID",
        "PMIX_RANK", "FLUX_TASK_RANK", if_slurm_task("SLURM_PROCID"), NULL});
}

bool job_has_rank(void)
{
    return job_rank() >= 0 || job_local_rank() >= 0;
}

/* In turn: torchrun, Open MPI, MVAPICH, MPICH and Intel MPI, Cray PALS, Flux, Slurm. */
int job_local_rank(void)
{
    return first_number((const char *const[]){
        "LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
        "MVP_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID",
        if_slurm_task("SLURM_LOCALID"), NULL});
}

bool job_is_lone_rank(void)
{
    const char *size = getenv("RANK") || getenv("LOCAL_RANK") ? "WORLD_SIZE"
                       : getenv("OMPI_COMM_WORLD_RANK")       ? NULL
                                                        : if_slurm_task("SLURM_STEP_NUM_TASKS");
    return first_number((const char *const[]){size, NULL}) == 1;
}
