#include "common/system/library_folder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

/* The file that this line of the maps names, if this code lies in its range. */
static const char *own_file_in(const char *line)
{
    uintptr_t here = (uintptr_t)own_file_in;
    char *rest = NULL;
    uintptr_t start = strtoumax(line, &rest, 16);
    const char *file = strchr(rest, '/');
    return file && here >= start && here < strtoumax(rest + 1, NULL, 16) ? file : NULL;
}

/* The loader's name for the library may be relative to a folder that the program has left, so the
 * kernel's is used. Not through stdio: a process without a GPU comes here too, and its heap is not
 * to be touched. */
bool file_beside_library(const char *name, int mode, char *path, size_t size)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        return false;
    char bytes[1024];
    char line[PATH_MAX + 128];
    size_t length = 0;
    const char *library = NULL;
    for (ssize_t count = 0; !library && (count = read(maps, bytes, sizeof bytes)) > 0;)
        for (ssize_t i = 0; i < count && !library; i++) {
            if (bytes[i] == '\n') {
                line[length] = '\0';
                length = 0;
                library = own_file_in(line);
            } else if (length < sizeof line - 1) {
                line[length++] = bytes[i];
            }
        }
    close(maps);
    return library &&
           (size_t)snprintf(path, size, "%.*s%s", (int)(file_name(library) - library), library,
                            name) < size &&
           access(path, mode) == 0;
}
