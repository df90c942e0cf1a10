/* The life of the process: load, first driver call, fork and exit. */
#ifndef GPUFAST_PROCESS_H
#define GPUFAST_PROCESS_H

#include <cuda.h>
#include <stdbool.h>

/* The program's own cuInit, made through `init`. */
CUresult process_init_driver(CUresult (*init)(unsigned), unsigned flags);

/* Sets the shim to work if the driver has been started unseen. */
void process_notice_driver(void);

#endif
