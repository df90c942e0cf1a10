/* Gets between a program and the driver, runtime or OpenCL loader that it is linked with.
 *
 * The shim exports none of their names, so the loader binds everything as it would without it. Once
 * one of the three is loaded, each GOT slot that leads into it is rewritten to lead to a stub. */
#pragma once

#include "common/base.h"

/* Whether the shim may want to stand in front of a function of this name. */
bool bindings_concern(const char *name);

/* What to give the program in the place of `real`: a stub, or `real` if it is anybody else's. */
void *bindings_wrap(const char *name, void *real);

/* Before a library may be unloaded: keeps those that rewritten slots lead into. */
void bindings_pin(void);

/* Catches up with objects that were loaded without a call of __gmon_start__. */
void bindings_check(void);
