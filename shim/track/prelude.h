/* What the program does before its first CUDA call, which an early start would come ahead of. */
#ifndef GPUFAST_SHIM_TRACK_PRELUDE_H
#define GPUFAST_SHIM_TRACK_PRELUDE_H

#include "common/profile/profile.h"

/* Before any constructor. It makes no call, since every process comes here. */
void prelude_note_variables(void);

/* Before main, where a profile or an early start is in use. */
void prelude_note_namespaces(void);

void prelude_note_fork(void);
void prelude_note_blind_close(void);
void prelude_note_own_driver(void);

/* Gives false after the first CUDA call. */
bool prelude_note_namespace(void);

/* `value` is NULL where the variable is removed. `name` may go on with "=". */
void prelude_note_variable(const char *name, const char *value);

/* At the first CUDA call: finds what the program has changed past the C library's functions. Gives
 * whether that includes a variable of the driver's other than the choice of cards. */
bool prelude_end(void);

/* Fills in those fields. */
void prelude_describe(struct profile *run, int driver_version);

#endif
