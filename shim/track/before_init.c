#include "shim/track/before_init.h"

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
} before_init;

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

void before_init_note_variables(void)
{
    before_init.variables = variables_now();
}

void before_init_note_namespaces(void)
{
    before_init.namespaces = namespaces_now();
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

void before_init_note_fork(void)
{
    note(&before_init.forks);
}

void before_init_note_blind_close(void)
{
    note(&before_init.closes_descriptors);
}

void before_init_note_own_driver(void)
{
    note(&before_init.own_driver);
}

bool before_init_note_namespace(void)
{
    return note(&before_init.enters_namespaces);
}

void before_init_note_variable(const char *name, const char *value)
{
    if (is_the_drivers(name))
        note(assigns(LAZY_LOADING, name) && value && strcmp(value, "LAZY") == 0
                 ? &before_init.asks_for_lazy_loading
                 : &before_init.writes_variables);
}

bool before_init_end(void)
{
    struct variables now = variables_now();
    struct variables before = before_init.variables;
    if (now.cards != before.cards || now.others != before.others)
        note(&before_init.changes_variables);
    if (now.addresses != before.addresses)
        note(&before_init.writes_variables);
    if (now.lazy != before.lazy)
        note(&before_init.asks_for_lazy_loading);
    if (before_init.namespaces && before_init.namespaces != namespaces_now())
        note(&before_init.enters_namespaces);
    return now.others != before.others;
}

void before_init_describe(struct profile *run, int driver_version)
{
    enum { LAZY_BY_DEFAULT = 12020 };
    run->forks_first = before_init.forks;
    run->closes_descriptors = before_init.closes_descriptors;
    run->enters_namespaces = before_init.enters_namespaces;
    run->own_driver = before_init.own_driver;
    run->changes_variables = before_init.changes_variables ||
                             (before_init.asks_for_lazy_loading && !before_init.variables.lazy &&
                              driver_version < LAZY_BY_DEFAULT);
    run->writes_variables = before_init.writes_variables        ? WRITES_ANY
                            : before_init.asks_for_lazy_loading ? WRITES_LAZY_LOADING
                                                                : WRITES_NOTHING;
}
