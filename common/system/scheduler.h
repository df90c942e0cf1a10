/* Where the process stands in a batch job, as the launchers' variables tell it. */
#ifndef GPUFAST_SCHEDULER_H
#define GPUFAST_SCHEDULER_H

/* NULL outside a job. */
const char *job_id(void);

/* -1 where no launcher gave one. */
int job_rank(void);
int job_local_rank(void);

#endif
