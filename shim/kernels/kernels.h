/* Kernels loaded ahead, as the rest of the shim sees them. Under lazy loading the driver reads an
 * image at the first use of one of its kernels, which takes up to 30 ms. So a run notes its images,
 * and the next has them loaded beside its own work, or by its standby. */
#pragma once

#include "shim/core/hook.h"
#include "shim/kernels/ahead.h"

extern const struct hook KERNEL_HOOKS[];

bool kernels_are_wanted(void);

/* Begins to load what the program's last runs did, once the driver is up. A Python standby does not
 * know its script yet, and takes the list that the interpreter's scripts share. */
void kernels_start(bool is_shared);

/* In a parked standby: reads that list again if a run has changed it. */
void kernels_refresh(void);

/* At exit: saves what this run has loaded, and records the outcome. */
void kernels_finish(void);
