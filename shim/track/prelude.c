#include "shim/track/prelude.h"

#include "shim/core/driver.h"
#include "shim/core/state/timing.h"

#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAZY_LOADING "CUDA_MODULE_LOADING=LAZY"

/* Digests of the driver's variables. An entry that has moved was written, as Perl does it. */
struct variables {
    uint64_t cards;
    uint64_t others;
    uint64_t addresses;
    bool lazy;
};

static struct {
    struct variables variables;
    uint64_t namespaces; /* 0: not noted */
    _Atomic bool forks;
    _Atomic bool closes_descriptors;
    _Atomic bool changes_variables;
    _Atomic bool writes_variables;
    _Atomic bool asks_for_lazy_loading;
    _Atomic bool enters_namespaces;
    _Atomic bool own_driver;
} prelude;

static bool is_the_drivers(const char *entry)
{
    static const char OF_TOOLKIT[][12] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"};
    if (*entry != 'C' || !starts_with(entry, "CUDA_"))
        return false;
    for (size_t i = 0; i < COUNT_OF(OF_TOOLKIT); i++)
        if (strcspn(entry, "=") == strlen(OF_TOOLKIT[i]) && starts_with(entry, OF_TOOLKIT[i]))
            return false;
    return true;
}

static struct variables variables_now(void)
{
    struct variables now = {0};
    for (char **entry = environ; entry && *entry; entry++) {
        if (!is_the_drivers(*entry))
            continue;
        if (strcmp(*entry, LAZY_LOADING) == 0) {
            now.lazy = true;
            continue;
        }
        uint64_t *digest =
            assigns(*entry, "CUDA_VISIBLE_DEVICES") || assigns(*entry, "CUDA_DEVICE_ORDER")
                ? &now.cards
                : &now.others;
        *digest = hash_text(*digest ^ HASH_START, *entry);
        now.addresses = hash_bytes(now.addresses ^ HASH_START, entry, sizeof *entry);
    }
    return now;
}

static uint64_t namespaces_now(void)
{
    static const char PLACES[][32] = {"/",
                                      "/proc/self/ns/user",
                                      "/proc/self/ns/mnt",
                                      "/proc/self/ns/net",
                                      "/proc/self/ns/ipc",
                                      "/proc/self/ns/pid_for_children"};
    enum { GET_NO_NEW_PRIVS = 39 }; /* which seccomp and Landlock need */
    uint64_t facts[2 + COUNT_OF(PLACES)] = {geteuid(),
                                            (uint64_t)prctl(GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L)};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        struct stat status;
        facts[2 + i] = stat(PLACES[i], &status) == 0 ? status.st_ino : 0;
    }
    return hash_bytes(HASH_START, facts, sizeof facts);
}

void prelude_note_variables(void)
{
    prelude.variables = variables_now();
}

void prelude_note_namespaces(void)
{
    prelude.namespaces = namespaces_now();
}

/* After an early start the driver is up already, and the profile is corrected at once. */
static bool note(_Atomic bool *fact)
{
    if (timing_saw_first_call())
        return false;
    if (!atomic_exchange(fact, true))
        driver_announce_use();
    return true;
}

void prelude_note_fork(void)
{
    note(&prelude.forks);
}

void prelude_note_blind_close(void)
{
    note(&prelude.closes_descriptors);
}

void prelude_note_own_driver(void)
{
    note(&prelude.own_driver);
}

bool prelude_note_namespace(void)
{
    return note(&prelude.enters_namespaces);
}

void prelude_note_variable(const char *name, const char *value)
{
    if (is_the_drivers(name))
        note(assigns(LAZY_LOADING, name) && value && strcmp(value, "LAZY") == 0
                 ? &prelude.asks_for_lazy_loading
                 : &prelude.writes_variables);
}

bool prelude_end(void)
{
    struct variables now = variables_now();
    struct variables before = prelude.variables;
    if (now.cards != before.cards || now.others != before.others)
        note(&prelude.changes_variables);
    if (now.addresses != before.addresses)
        note(&prelude.writes_variables);
    if (now.lazy != before.lazy)
        note(&prelude.asks_for_lazy_loading);
    if (prelude.namespaces && prelude.namespaces != namespaces_now())
        note(&prelude.enters_namespaces);
    return now.others != before.others;
}

void prelude_describe(struct profile *run, int driver_version)
{
    enum { LAZY_BY_DEFAULT = 12020 };
    run->forks_first = prelude.forks;
    run->closes_descriptors = prelude.closes_descriptors;
    run->enters_namespaces = prelude.enters_namespaces;
    run->own_driver = prelude.own_driver;
    run->changes_variables =
        prelude.changes_variables || (prelude.asks_for_lazy_loading && !prelude.variables.lazy &&
                                      driver_version < LAZY_BY_DEFAULT);
    run->writes_variables = prelude.writes_variables        ? WRITES_ANY
                            : prelude.asks_for_lazy_loading ? WRITES_LAZY_LOADING
                                                            : WRITES_NOTHING;
}
