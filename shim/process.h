/* The life of the process: load, driver start, fork and exit. */
#ifndef GPUFAST_PROCESS_H
#define GPUFAST_PROCESS_H

#include "base.h"

/* Sets the shim to work if the driver has started. Gives false while it may still do so. */
bool process_notice_driver(void);

/* The same, once the driver is known to be up. With `start_cards`, it starts the named cards. */
void process_adopt_driver(bool start_cards);

void process_watch_forks(void);

/* Whether this very process, and not a parent, started the driver with the shim on. */
bool process_uses_driver(void);

#endif
