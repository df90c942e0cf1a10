/* The driver reads the environment while it works on one of the shim's threads, and the C library
 * changes it in place. So during that time a change is made on a copy, which then takes over. */

#include "shim/core/cards.h"
#include "shim/core/state/lock.h"
#include "shim/kernels/ahead.h"
#include "shim/start/early.h"

#include <stdlib.h>
#include <unistd.h>

/* The driver may be reading an old copy, so none is freed. Past this much, a change waits. */
enum { MAX_COPIED_BYTES = 1 << 20 };

struct copy {
    struct copy *older;
    char *entries[];
};

static struct {
    struct copy *newest; /* the list is for leak checkers */
    size_t bytes;
} copies;

/* Not every name with underscores in front: Python removes one of those as it starts. */
static bool is_the_drivers(const char *name)
{
    name += strspn(name, "_");
    return starts_with(name, "CUDA") || starts_with(name, "NV");
}

static bool replace(const char *name, const char *value, char *entry)
{
    size_t length = strcspn(name, "=");
    size_t count = 0;
    while (environ && environ[count])
        count++;
    size_t size = sizeof(struct copy) + (count + 2) * sizeof(char *) +
                  (value ? length + strlen(value) + 2 : 0);
    struct copy *copy = (copies.bytes += size) <= MAX_COPIED_BYTES ? calloc(1, size) : NULL;
    if (!copy)
        return false;
    copy->older = copies.newest;
    copies.newest = copy;
    if (value) {
        entry = (char *)(copy->entries + count + 2);
        stpcpy(stpcpy(stpcpy(entry, name), "="), value);
    }
    char **next = copy->entries;
    for (size_t i = 0; i < count; i++) {
        if (!assigns(environ[i], name)) {
            *next++ = environ[i];
        } else if (entry) {
            *next++ = entry;
            entry = NULL;
        }
    }
    *next = entry;
    __atomic_store_n(&environ, copy->entries, __ATOMIC_RELEASE);
    return true;
}

bool environment_change_aside(const char *name, const char *value, char *entry)
{
    if (!early_is_pending() && !cards_any_pending() && !ahead_is_pending())
        return false;
    /* The driver's own variables change after the context is made, as they would have. */
    lock_take(LOCK_HEAP);
    bool changed = !is_the_drivers(name) && replace(name, value, entry);
    lock_release(LOCK_HEAP);
    if (!changed) {
        early_wait();
        cards_wait_all("a change of the environment");
        ahead_pause(0);
    }
    return changed;
}
