/* Where the process stands in a batch job, as the launchers' variables tell it. */
#pragma once

#include "common/base.h"

/* Those that may hold a job's id. The list ends with NULL. */
extern const char *const JOB_VARIABLES[];

/* NULL outside a job. */
const char *job_id(void);

/* The same as the scheduler's commands show it, which may need the buffer. */
enum { JOB_NAME_SIZE = 96 };
const char *job_name(char name[JOB_NAME_SIZE]);

/* The process with which the job or its step ends: this one or an ancestor. 0 if none is seen. */
int job_leader(void);

/* Whether Slurm would wait for a leftover process. A job script that has a keeper must stop that
 * in any case, which waits for the helpers too. */
bool slurm_would_wait(bool has_keeper);

/* -1 where no launcher gave one. */
int job_rank(void);
int job_local_rank(void);
bool job_has_rank(void); /* either */

/* Whether that process was started in the same job as this one. */
bool job_has_process(int pid);

/* Whether torchrun or srun has started this rank and no other. */
bool job_is_lone_rank(void);
