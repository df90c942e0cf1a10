/* The driver reads the environment while it works on one of the shim's threads, and the C library
 * changes it in place. So during that time a change is made on a copy, which then takes over. */
#ifndef GPUFAST_SHIM_START_ENVIRONMENT_H
#define GPUFAST_SHIM_START_ENVIRONMENT_H

#include "common/base.h"

/* Sets `name`, which may go on with "=", to `value` or to the whole `entry`; with neither it
 * removes it. Gives false if the C library is to make the change, which is then safe. */
bool environment_change_aside(const char *name, const char *value, char *entry);

#endif
