#include "common/profile/folder.h"

#include "common/system/records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HASH_DIGITS = 16, NAME_SIZE = 32 };

bool profile_path(const struct settings *settings, uint64_t hash, const char *suffix,
                  char path[PATH_MAX])
{
    bool fits = profile_folder(settings, path) && strlen(path) < PATH_MAX - NAME_SIZE;
    if (fits)
        snprintf(path + strlen(path), NAME_SIZE, "/%016" PRIx64 "%s", hash, suffix);
    else
        *path = '\0';
    return fits;
}

bool profile_is_named(const char *name)
{
    static const char *const SUFFIXES[] = {PROFILE_SUFFIX, SHARED_SUFFIX, IMPORTS_SUFFIX,
                                           CAUSE_SUFFIX, NULL};
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           starts_with_one(name + HASH_DIGITS, SUFFIXES);
}

struct sweep {
    enum { COUNTING, AVERAGING, REMOVING } step;
    const char *spared;
    int64_t count;
    int64_t sum;
};

static void visit(int folder, const char *name, void *data)
{
    struct sweep *sweep = data;
    struct stat status;
    if (!profile_is_named(name) || strcmp(name, sweep->spared) == 0)
        return;
    sweep->count += sweep->step == COUNTING;
    if (sweep->step == COUNTING || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    int64_t used = status.st_atime > status.st_mtime ? status.st_atime : status.st_mtime;
    if (sweep->step == AVERAGING)
        sweep->sum += used;
    else if (used <= sweep->sum / sweep->count)
        unlinkat(folder, name, 0);
}

void profile_bound_folder(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    struct sweep sweep = {.spared = slash + 1};
    folder_each(path, visit, &sweep);
    for (int step = AVERAGING; sweep.count >= MAX_PROFILES && step <= REMOVING; step++) {
        sweep.step = step;
        folder_each(path, visit, &sweep);
    }
    *slash = '/';
}
