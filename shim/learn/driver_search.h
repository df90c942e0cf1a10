/* An early start loads libcuda.so.1 before the program can choose one of its own. */
#pragma once

#include "shim/core/loaded/objects.h"

/* Before main: notes whether the program is linked with the driver. */
void driver_search_note_start(void);

/* What an early start opens: the file that LD_LIBRARY_PATH or ld.so.cache gives any program, or
 * the driver's bare name. */
const char *driver_search_default(void);

/* Whether a library that the program has loaded itself is another driver or would find one. */
bool driver_search_finds_other(const struct object *library);
