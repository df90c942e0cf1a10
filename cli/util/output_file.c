#include "cli/util/output_file.h"

#include "cli/util/cli.h"

#include <errno.h>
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
