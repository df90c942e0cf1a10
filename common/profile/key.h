/* Which profile belongs to this process. */
#ifndef GPUFAST_COMMON_PROFILE_KEY_H
#define GPUFAST_COMMON_PROFILE_KEY_H

#include "common/profile/profile.h"

/* From its executable and, for an interpreter, its virtual environment and the script or module on
 * its command line. A Python worker goes by what it works for. One thread at a time. */
bool profile_key_of_self(struct profile_key *key);

/* A script's name or a module's, or else NULL. Never code: records hold no arguments. */
const char *profile_script_name(const struct profile_key *key);

/* The hash of the file that the script shares with others like it (folder.h), or 0. */
uint64_t profile_shared_hash(const struct profile_key *key);

#endif
