/* The driver reads the environment while it makes a context, and the C library changes it in
 * place. So while a context is under way, a change is made on a copy, which then takes over. */
#include "cards.h"
#include "objects.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Whether the change needs a copy. The driver's own variables instead keep their place in time:
 * they change after the context is made, as they would have. */
static bool needs_copy(const char *name)
{
    if (!cards_any_pending() || !name || !*name || *name == '=')
        return false;
    if (starts_with(name, "CUDA") || starts_with(name, "NV") || starts_with(name, "__"))
        cards_wait_all("a change of the environment");
    return cards_any_pending();
}

/* Puts `entry`, or nothing, in the place of the variable. The old array is never freed, since the
 * driver may be reading it. */
static int replace(const char *name, char *entry)
{
    size_t length = strcspn(name, "=");
    pthread_mutex_lock(&lock);
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **copy = calloc(count + 2, sizeof *copy);
    if (copy) {
        char **next = copy;
        for (size_t i = 0; i < count; i++) {
            if (strncmp(environ[i], name, length) != 0 || environ[i][length] != '=') {
                *next++ = environ[i];
            } else if (entry) {
                *next++ = entry;
                entry = NULL;
            }
        }
        *next = entry;
        __atomic_store_n(&environ, copy, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    return copy ? 0 : -1;
}

EXPORT int setenv(const char *name, const char *value, int overwrite)
{
    static void *_Atomic next;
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
    if (!needs_copy(name) || strchr(name, '='))
        return ((__typeof__(unsetenv) *)symbol_after_shim(&next, "unsetenv"))(name);
    return replace(name, NULL);
}

EXPORT int putenv(char *string)
{
    static void *_Atomic next;
    if (!needs_copy(string))
        return ((__typeof__(putenv) *)symbol_after_shim(&next, "putenv"))(string);
    return replace(string, strchr(string, '=') ? string : NULL);
}

EXPORT int clearenv(void)
{
    static void *_Atomic next;
    cards_wait_all("a change of the environment");
    return ((__typeof__(clearenv) *)symbol_after_shim(&next, "clearenv"))();
}
