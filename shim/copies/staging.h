/* The driver moves a copy to or from pageable memory through a pinned buffer on one thread, at a
 * fifth of the bus's speed. These hooks do the same on several threads. Whenever a copy is not
 * plainly of that kind, or anything fails, the driver gets the program's call unchanged. */
#pragma once

#include "shim/core/hook.h"

extern const struct hook STAGING_HOOKS[];

bool staging_is_wanted(void);

/* At exit: records the outcome. */
void staging_finish(void);

void staging_reset_in_child(void);
