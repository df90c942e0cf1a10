#include "shim/learn/driver_search.h"

#include "common/system/processes.h"
#include "common/system/records.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/lock.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* LOCK_PROFILE guards the buffers. */
static struct {
    _Atomic bool has_noted;
    _Atomic bool linked;
    char path[PATH_MAX]; /* "": not searched yet */
    char other[PATH_MAX];
    char folders[1 << 15];
} search;

void driver_search_note_start(void)
{
    if (!atomic_exchange(&search.has_noted, true))
        search.linked = object_named("libcuda.so").path;
}

static bool holds_driver(char *folder)
{
    size_t length = strlen(folder);
    snprintf(folder + length, PATH_MAX - length, DRIVER_SONAME);
    return access(folder, R_OK) == 0;
}

/* glibc's format 1.1: this header, a row for each library, and the strings. */
static bool find_in_cache(char path[PATH_MAX])
{
    static const char MAGIC[] = "glibc-ld.so.cache1.1";
    enum { ARCHITECTURE = 0xff00 }; /* of a row's flags; none for 32 bits */
    const struct {
        char magic[sizeof MAGIC - 1];
        uint32_t count, unused[6];
        struct {
            uint32_t flags, name, path, unused[3];
        } rows[];
    } *cache = NULL;
    int file = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = (char *)syscall(SYS_mmap, NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    const char *start = memmem(bytes, size, MAGIC, sizeof MAGIC - 1);
    size_t left = start ? size - (size_t)(start - bytes) : 0;
    cache = (const void *)start;
    bool found = false;
    for (size_t i = 0;
         !found && sizeof *cache + (i + 1) * sizeof *cache->rows <= left && i < cache->count; i++) {
        size_t name = cache->rows[i].name;
        size_t value = cache->rows[i].path;
        found = (cache->rows[i].flags & ARCHITECTURE) && name + sizeof DRIVER_SONAME <= left &&
                value < left && memcmp(start + name, DRIVER_SONAME, sizeof DRIVER_SONAME) == 0;
        if (found)
            snprintf(path, PATH_MAX, "%.*s", (int)(left - value), start + value);
    }
    syscall(SYS_munmap, bytes, size);
    return found;
}

const char *driver_search_default(void)
{
    if (search.linked)
        return DRIVER_SONAME;
    lock_take(LOCK_PROFILE);
    /* The loader goes by the value that the process started with. */
    if (!*search.path &&
        !search_path_each(
            process_variable(getpid(), "LD_LIBRARY_PATH", search.folders, sizeof search.folders),
            "", search.path, holds_driver) &&
        !find_in_cache(search.path))
        stpcpy(search.path, DRIVER_SONAME);
    lock_release(LOCK_PROFILE);
    return search.path;
}

bool driver_search_finds_other(const struct object *library)
{
    if (search.linked)
        return false;
    if (driver_is_file(library->path))
        return !files_are_same(library->path, driver_search_default());
    const char *folders = object_search_path(library);
    if (!folders || !(object_needs(library, DRIVER_SONAME) || object_mentions(library, "dlvsym")))
        return false;
    const char *usual = driver_search_default();
    lock_take(LOCK_PROFILE);
    bool other = search_path_each(folders, library->path, search.other, holds_driver) &&
                 !files_are_same(search.other, usual);
    lock_release(LOCK_PROFILE);
    return other;
}
