#include "cli/probe/preload.h"

#include "bin_to_lib.h"
#include "cli/util/text.h"
#include "common/profile/profile.h"
#include "common/system/keeper_state.h"
#include "common/system/processes.h"
#include "common/system/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libgpufast.so"

const char *own_path(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path)
        quit(STATUS_FAULT, "cannot find my own file: /proc is not mounted");
    return path;
}

const char *library_path(void)
{
    /* pip install --target drops a wheel's lib folder, so the wheel has a second copy. */
    static const char *const PLACES[] = {LIBRARY, (BIN_TO_LIB "/" LIBRARY),
                                         ("../libexec/gpufast/" LIBRARY)};
    const char *own = own_path();
    const char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(PLACES) && !path; i++)
        path = realpath(path_beside(own, PLACES[i]), NULL);
    return path;
}

static bool is_own_helper(const struct process *process, void *helper)
{
    return process->parent == getpid() && process_runs_file(process->pid, helper);
}

int helper_child(void)
{
    const char *library = library_path();
    return library ? processes_find(is_own_helper, path_beside(library, "gpufast-helper")) : 0;
}

/* The loader splits LD_PRELOAD at spaces and colons, so such a path needs a link. The user's cache
 * comes first, since other nodes may see that too. */
static const char *preloadable(const char *library)
{
    char places[2][PATH_MAX] = {""};
    profile_folder(&(struct settings){0}, places[0]);
    keeper_folder(places[1], PATH_MAX);
    for (size_t i = 0; i < COUNT_OF(places) && strpbrk(library, ": "); i++) {
        struct stat place;
        char *link =
            text_of("%s/link-%016" PRIx64 "/" LIBRARY, places[i], hash_text(HASH_START, library));
        if (!*places[i] || strpbrk(link, ": "))
            continue;
        folders_make_for(link, 0700);
        if (lstat(places[i], &place) == 0 && place.st_uid == geteuid() &&
            !(place.st_mode & S_IWOTH) &&
            (symlink(library, link) == 0 || files_are_same(link, library)))
            return link;
    }
    if (strpbrk(library, ": "))
        quit(STATUS_FAULT,
             "LD_PRELOAD cannot name %s, which has a space or a colon, and no link to it can be "
             "made in %s",
             library, places[1]);
    return library;
}

struct list other_preloads(const char *value)
{
    struct list others = {0};
    char *rest = text_of("%s", value ? value : "");
    for (const char *entry = NULL; (entry = strsep(&rest, ": "));)
        if (*entry && !starts_with(file_name(entry), LIBRARY))
            list_add(&others, entry);
    return others;
}

struct settings *settings_in(char *const *environment)
{
    struct settings *settings = must(malloc(sizeof *settings));
    settings_read(settings, environment);
    return settings;
}

char *launcher_mark(int parent)
{
    return text_of(LAUNCHER_VARIABLE "=%d", parent);
}

const char *value_in(char *const *assignments, const char *name)
{
    const char *value = NULL;
    for (; assignments && *assignments; assignments++)
        if (assigns(*assignments, name))
            value = strchr(*assignments, '=') + 1;
    return value;
}

struct list inherited_settings(void)
{
    static const char OF_DRIVER[] =
        "CUDA_DEVICE_*,CUDA_VISIBLE_DEVICES,CUDA_MODULE_*LOADING,CUDA_LAUNCH_BLOCKING,CUDA_CACHE_*,"
        "CUDA_*_JIT,CUDA_SCALE_LAUNCH_QUEUES,CUDA_MPS_*,CUDA_INJECTION64_PATH";
    struct list inherited = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *name = name_in(*entry);
        if (setting_named(name) ? strlen(*entry) > strlen(name) + 1 : globs_match(OF_DRIVER, name))
            list_add(&inherited, *entry);
    }
    return inherited;
}

void note_inherited(struct list inherited)
{
    if (inherited.count)
        fprintf(stderr,
                "gpufast: note: inherited from the environment: %s. CUDA variables reach the stock "
                "runs too.\n",
                terminal_text(shell_assignments(inherited.items)));
}

/* The shim goes first, so that no other library's dlsym hides the driver from it. */
static const char *preloads_for(bool stock, const char *inherited)
{
    const char *value = stock ? "" : library_path();
    if (!value)
        quit(STATUS_FAULT, LIBRARY " is neither beside %s nor in " BIN_TO_LIB " from there",
             own_path());
    value = preloadable(value);
    struct list others = other_preloads(inherited);
    for (size_t i = 0; i < others.count; i++)
        value = text_append(value, ":", others.items[i]);
    return value;
}

char **environment_for(bool stock, char *const *assignments)
{
    struct list all = list_of(environ, assignments);
    struct list kept = {must(calloc(1, sizeof(char *))), 0};
    for (size_t i = 0; i < all.count; i++) {
        const char *entry = all.items[i];
        if (!value_in(all.items + i + 1, entry) && !assigns(entry, "LD_PRELOAD") &&
            !(stock && starts_with(entry, "GPUFAST")))
            list_add(&kept, entry);
    }
    const char *preloads = preloads_for(stock, value_in(all.items, "LD_PRELOAD"));
    if (*preloads)
        list_add(&kept, text_of("LD_PRELOAD=%s", preloads));
    return kept.items;
}
