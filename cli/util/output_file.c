#include "cli/util/output_file.h"

#include "cli/util/cli.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

const char *output_checked(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        quit(STATUS_USAGE, "cannot write %s: it is a folder", path);
    if (strcmp(path, "-") != 0 && access(exists ? path : dirname(text_of("%s", path)), W_OK) != 0)
        quit(STATUS_USAGE, "cannot write %s: %s", path, strerror(errno));
    return path;
}

bool can_write_in(const char *folder)
{
    char *path = text_of("%s", folder);
    while (access(path, F_OK) != 0 && strlen(path) > 1)
        path = dirname(path);
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && access(path, W_OK | X_OK) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

FILE *output_open(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (!file)
        quit(STATUS_FAULT, "cannot write %s: %s", path, strerror(errno));
    return file;
}

void output_close(FILE *file, const char *path)
{
    if (ferror(file) || (file == stdout ? fflush(file) : fclose(file)) != 0)
        quit(STATUS_FAULT, "cannot write %s: %s", path, strerror(errno));
}
