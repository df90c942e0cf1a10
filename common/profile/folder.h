/* The folder of profiles: the names of its files, and its bound. */
#ifndef GPUFAST_COMMON_PROFILE_FOLDER_H
#define GPUFAST_COMMON_PROFILE_FOLDER_H

#include "common/profile/profile.h"

#define PROFILE_SUFFIX ".profile"
/* Scripts with the same text, and the jobs of one workflow tool, share such a file. It holds only
 * their cards, about which a wrong guess costs time alone. */
#define SHARED_SUFFIX ".shared"

/* Of a Python script: what its libraries import later, and why its imports stop where they do. */
#define IMPORTS_SUFFIX ".imports"
#define CAUSE_SUFFIX ".cause"

enum { MAX_PROFILES = 2000 };

/* Gives false, and "", if there is no place for profiles. */
bool profile_path(const struct settings *settings, uint64_t hash, const char *suffix,
                  char path[PATH_MAX]);

/* Whether a file of this name is ours: one with such a suffix, or a draft of it. */
bool profile_is_named(const char *name);

/* If the folder of this new profile has over MAX_PROFILES, removes those that were used longer ago
 * than the average. */
void profile_bound_folder(char *path);

#endif
