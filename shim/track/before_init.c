#include "shim/track/before_init.h"

#include "shim/core/state/timing.h"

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
bool before_init_note(fact *which, uint64_t value)
{
    if (timing_saw_first_call())
        return false;
    usage_raise(which, value);
    return true;
}

static void note_lazy_loading(void)
{
    before_init_note(&shown.writes_variables, WRITES_LAZY_LOADING);
    before_init_note(&shown.adds_lazy_loading, !before_init.variables.lazy);
}

void before_init_note_variable(const char *name, const char *value)
{
    if (assigns(LAZY_LOADING, name) && value && strcmp(value, "LAZY") == 0)
        note_lazy_loading();
    else if (is_the_drivers(name))
        before_init_note(&shown.writes_variables, WRITES_ANY);
}

bool before_init_variables_differ(void)
{
    struct variables now = variables_now();
    return now.cards != before_init.variables.cards || now.others != before_init.variables.others;
}

bool before_init_end(void)
{
    struct variables now = variables_now();
    struct variables before = before_init.variables;
    if (now.cards != before.cards || now.others != before.others)
        before_init_note(&shown.changes_variables, 1);
    if (now.addresses != before.addresses)
        before_init_note(&shown.writes_variables, WRITES_ANY);
    if (now.lazy != before.lazy)
        note_lazy_loading();
    if (before_init.namespaces && before_init.namespaces != namespaces_now())
        before_init_note(&shown.enters_namespaces, 1);
    return now.others != before.others;
}
