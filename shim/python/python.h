/* Python standbys, as the rest of the shim sees them. Their logic is in _gpufast/, in Python; the C
 * here lets that into the interpreter. docs/python.md explains the whole. */
#pragma once

#include "shim/core/loaded/objects.h"

/* Whether this process is CPython 3.9 or later with a script, and GPUFAST_IMPORTS is not off. */
bool python_can_import_ahead(void);

/* For a launch that is to fork a template. It does so just before it reads its script. */
void python_fork_template_later(void);
bool python_is_about_to_fork(void);

/* For a run that has no standby, once it is known to use a GPU. From any thread. */
void python_learn_imports(void);

/* What the imports that were done ahead would have taken, or 0. */
int64_t python_saved_ns(void);

/* Each does nothing in a process that has done no import ahead. */
void python_see_library(const void *address);
void python_see_lookup(const char *name, const void *caller);
void python_see_driver_start(void); /* ends a process that is importing */
