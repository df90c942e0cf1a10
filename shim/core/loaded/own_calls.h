/* The shim's own calls go straight to the C library. A preload, or the program, may wrap any of
 * its functions, and may not be set up when the shim runs, or may take the loader's lock. */
#ifndef GPUFAST_SHIM_CORE_LOADED_OWN_CALLS_H
#define GPUFAST_SHIM_CORE_LOADED_OWN_CALLS_H

/* Before the shim's first file or signal call. It takes the lock of dl_iterate_phdr. */
void own_calls_bind(void);

#endif
