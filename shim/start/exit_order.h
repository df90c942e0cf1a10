/* The driver shuts down in an exit handler that it registers as it starts, so a program's older
 * handlers find it gone, and newer ones alive. After an early start that must still hold. */
#ifndef GPUFAST_SHIM_START_EXIT_ORDER_H
#define GPUFAST_SHIM_START_EXIT_ORDER_H

#include "shim/core/loaded/objects.h"

/* From now on, what the driver gives to atexit is held back. */
void exit_order_hold(const struct object *driver_file);

/* Registers it, as if the driver were starting now. */
void exit_order_release(void);

void exit_order_reset_in_child(void);

#endif
