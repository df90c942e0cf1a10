/* What the program does before its first CUDA call, which an early start would come ahead of. */
#pragma once

#include "shim/track/usage.h"

/* Before any constructor. It makes no call, since every process comes here. */
void before_init_note_variables(void);

/* Before main, where a profile or an early start is in use. */
void before_init_note_namespaces(void);

/* Like usage_raise, until the first CUDA call. Gives false after it. */
bool before_init_note(fact *which, uint64_t value);

/* `value` is NULL where the variable is removed. `name` may go on with "=". */
void before_init_note_variable(const char *name, const char *value);

/* Whether a variable of the driver's is no longer as it was before any constructor. */
bool before_init_variables_differ(void);

/* At the first CUDA call: finds what the program has changed past the C library's functions. Gives
 * whether that includes a variable of the driver's other than the choice of cards. */
bool before_init_end(void);
