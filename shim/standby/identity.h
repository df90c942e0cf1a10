/* What a standby cannot take over from a launch, and so must have in common with it. */
#ifndef GPUFAST_SHIM_STANDBY_IDENTITY_H
#define GPUFAST_SHIM_STANDBY_IDENTITY_H

#include "common/policy/level_policy.h"

/* The words on the stack that the kernel gave the process. */
struct start_stack {
    size_t argc;
    char **argv;
    char **envp;
};

/* Before any constructor has run. Gives why the process can neither be nor use a standby, or NULL.
 */
const char *identity_note_start(void);
struct start_stack identity_stack(void);

/* A hash of the executable and its libraries, the variables that the loader, the C library, the
 * driver and the shim read at their start, the credentials, the namespaces and the like. */
uint64_t identity_of_self(const struct start_plan *plan);

#endif
