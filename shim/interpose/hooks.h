/* What the gate does for each driver function: which contexts it waits for, and which hooks run. */
#ifndef GPUFAST_HOOKS_H
#define GPUFAST_HOOKS_H

/* The stub to give the program in the place of the driver's function `real`. `name` may be a
 * symbol, or a name without its version as cuGetProcAddress takes it. */
void *hooks_wrap(const char *name, void *real);

#endif
