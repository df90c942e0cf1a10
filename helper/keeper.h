/* The keeper: a process that has called cuInit and does nothing else. While it lives, the kernel
 * need not register the cards again for each program. */
#pragma once

#include "common/base.h"

struct keeping {
    int64_t idle_ms;       /* it ends when no program has run for so long; 0: never */
    int leader;            /* and when this process has ended; 0: none */
    int64_t cold_start_ns; /* what cuInit took in the program that left it; 0: its own counts */
    bool holds_teardown; /* it has a program's driver descriptors, to close after its own cuInit */
};

/* Keeps until a signal, or as `keeping` says. It lets go of stdout and stderr once it is ready.
 * Gives 0 also if another keeper is there, and 1 on failure. */
int keeper_run(struct keeping keeping);

/* Loads the driver and calls cuInit. Gives why that failed, or NULL. */
const char *keeper_start_driver(void);

/* Closes every descriptor past stderr. */
void close_inherited_descriptors(void);
