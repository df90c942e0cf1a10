/* Which profile belongs to this process. */
#ifndef GPUFAST_COMMON_PROFILE_KEY_H
#define GPUFAST_COMMON_PROFILE_KEY_H

#include "common/profile/profile.h"

/* From its executable and, for an interpreter, the script or module on its command line. */
bool profile_key_of_self(struct profile_key *key);

#endif
