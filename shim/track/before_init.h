/* What the program does before its first CUDA call, which an early start would come ahead of. */
#ifndef GPUFAST_SHIM_TRACK_BEFORE_INIT_H
#define GPUFAST_SHIM_TRACK_BEFORE_INIT_H

#include "common/profile/profile.h"

/* Before any constructor. It makes no call, since every process comes here. */
void before_init_note_variables(void);

/* Before main, where a profile or an early start is in use. */
void before_init_note_namespaces(void);

void before_init_note_fork(void);
void before_init_note_blind_close(void);
void before_init_note_own_driver(void);

/* Gives false after the first CUDA call. */
bool before_init_note_namespace(void);

/* `value` is NULL where the variable is removed. `name` may go on with "=". */
void before_init_note_variable(const char *name, const char *value);

/* At the first CUDA call: finds what the program has changed past the C library's functions. Gives
 * whether that includes a variable of the driver's other than the choice of cards. */
bool before_init_end(void);

/* Fills in those fields. */
void before_init_describe(struct profile *run, int driver_version);

#endif
