/* The driver reads the environment while it makes a context, and the C library changes it in
 * place. So while a context is under way, a change is made on a copy, which then takes over. */
#include "shim/core/cards.h"
#include "shim/core/objects.h"
#include "shim/core/state/lock.h"
#include "shim/start/early.h"
#include "shim/track/usage.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The driver may be reading an old copy, so none is freed. The list is for leak checkers. */
static struct copy {
    struct copy *older;
    char *entries[];
} * copies;

static bool driver_may_be_reading(void)
{
    return early_is_pending() || cards_any_pending();
}

static void wait_for_driver(void)
{
    early_wait();
    cards_wait_all("a change of the environment");
}

/* Not every name with underscores in front: Python removes one of those as it starts. */
static bool is_the_drivers(const char *name)
{
    name += strspn(name, "_");
    return starts_with(name, "CUDA") || starts_with(name, "NV");
}

/* Whether the change needs a copy. The driver's own variables instead keep their place in time:
 * they change after the context is made, as they would have. */
static bool needs_copy(const char *name)
{
    if (!driver_may_be_reading() || !name || !*name || *name == '=')
        return false;
    if (is_the_drivers(name))
        wait_for_driver();
    return driver_may_be_reading();
}

/* Puts `entry`, or nothing, in the place of the variable. */
static int replace(const char *name, char *entry)
{
    size_t length = strcspn(name, "=");
    lock_take(LOCK_HEAP);
    size_t count = 0;
    while (environ && environ[count])
        count++;
    struct copy *copy = calloc(1, sizeof *copy + (count + 2) * sizeof *copy->entries);
    if (copy) {
        copy->older = copies;
        copies = copy;
        char **next = copy->entries;
        for (size_t i = 0; i < count; i++) {
            if (strncmp(environ[i], name, length) != 0 || environ[i][length] != '=') {
                *next++ = environ[i];
            } else if (entry) {
                *next++ = entry;
                entry = NULL;
            }
        }
        *next = entry;
        __atomic_store_n(&environ, copy->entries, __ATOMIC_RELEASE);
    }
    lock_release(LOCK_HEAP);
    return copy ? 0 : -1;
}

EXPORT int setenv(const char *name, const char *value, int overwrite)
{
    static void *_Atomic next;
    if (overwrite || !getenv(name))
        usage_note_variable(name, value);
    if (!needs_copy(name) || strchr(name, '='))
        return ((__typeof__(setenv) *)symbol_after_shim(&next, "setenv"))(name, value, overwrite);
    if (!overwrite && getenv(name))
        return 0;
    char *entry = NULL;
    return asprintf(&entry, "%s=%s", name, value) < 0 ? -1 : replace(name, entry);
}

EXPORT int unsetenv(const char *name)
{
    static void *_Atomic next;
    usage_note_variable(name, NULL);
    if (!needs_copy(name) || strchr(name, '='))
        return ((__typeof__(unsetenv) *)symbol_after_shim(&next, "unsetenv"))(name);
    return replace(name, NULL);
}

EXPORT int putenv(char *string)
{
    static void *_Atomic next;
    const char *equals = strchr(string, '=');
    usage_note_variable(string, equals ? equals + 1 : NULL);
    if (!needs_copy(string))
        return ((__typeof__(putenv) *)symbol_after_shim(&next, "putenv"))(string);
    return replace(string, equals ? string : NULL);
}

EXPORT int clearenv(void)
{
    static void *_Atomic next;
    wait_for_driver();
    return ((__typeof__(clearenv) *)symbol_after_shim(&next, "clearenv"))();
}
