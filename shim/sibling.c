#include "sibling.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The loader's name for the library may be relative to a folder that the program has left, so the
 * kernel's is used. */
bool sibling_file(const char *name, int mode, char *path, size_t size)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    uintptr_t here = (uintptr_t)sibling_file;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, maps) > 0) {
        char *rest = NULL;
        uintptr_t start = strtoumax(line, &rest, 16);
        const char *library = strchr(rest, '/');
        found = library && here >= start && here < strtoumax(rest + 1, NULL, 16) &&
                (size_t)snprintf(path, size, "%.*s%s", (int)(file_name(library) - library), library,
                                 name) < size;
    }
    free(line);
    fclose(maps);
    return found && access(path, mode) == 0;
}
