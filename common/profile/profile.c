#include "common/profile/profile.h"

#include "common/system/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADER "gpufast-profile 1\n"

enum { RUNS_TO_TRUST = 8 };

static char text[4096];

bool profile_folder(const struct settings *settings, char path[PATH_MAX])
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    bool has_cache = cache && *cache == '/'; /* the specification says to ignore a relative one */
    if (*settings->profiles)
        return snprintf(path, PATH_MAX, "%s", settings->profiles) < PATH_MAX;
    return (has_cache || (home && *home == '/')) &&
           snprintf(path, PATH_MAX, "%s%s/gpufast", has_cache ? cache : home,
                    has_cache ? "" : "/.cache") < PATH_MAX;
}

static bool read_number(const char *label, uint64_t *number)
{
    const char *line = strstr(text, label);
    char *end = NULL;
    *number = line ? strtoull(line + strlen(label), &end, 10) : 0;
    return line && end > line + strlen(label) && *end == '\n';
}

static void read_line(const char *label, char *value, size_t size)
{
    const char *line = strstr(text, label);
    line = line ? line + strlen(label) : "";
    snprintf(value, size, "%.*s", (int)strcspn(line, "\n"), line);
}

bool profile_read(const char *path, struct profile *profile, struct profile_key *key)
{
    bool whole = starts_with(file_start(path, text, sizeof text), HEADER);
#define READ(name) whole = read_number("\n" #name " ", &profile->name) && whole;
    PROFILE_FIELDS(READ)
    if (key) {
        read_line("\nprogram ", key->program, sizeof key->program);
        read_line("\nscript ", key->script, sizeof key->script);
    }
    return whole;
}

bool profile_write(char *path, const struct profile *profile, const struct profile_key *key)
{
    static char draft[PATH_MAX];
#define FORMAT(name) #name " %" PRIu64 "\n"
#define VALUE(name) , profile->name
    int size = snprintf(text, sizeof text, HEADER "program %s\nscript %s\n" PROFILE_FIELDS(FORMAT),
                        key->program, key->script PROFILE_FIELDS(VALUE));
    /* Hosts that share the folder may have the same pid, but not in the same nanosecond. */
    if (snprintf(draft, sizeof draft, "%s.%d-%" PRIx64, path, (int)getpid(), now_ns()) >= PATH_MAX)
        return false;
    folders_make_for(path, 0700);
    if (!file_create(draft, 0600, text, (size_t)size))
        return false;
    return rename(draft, path) == 0 || (unlink(draft), false);
}

struct profile profile_merge(struct profile known, struct profile run)
{
    struct profile merged;
#define MOST(name) merged.name = known.name > run.name ? known.name : run.name;
    PROFILE_FIELDS(MOST)
    merged.cards = known.cards | run.cards;
    merged.cards_vary |= known.cards && run.cards && known.cards != run.cards;
    merged.visible_cards = run.visible_cards;
    merged.distrust =
        known.cards && !run.cards ? RUNS_TO_TRUST : known.distrust - (known.distrust > 0);
    return merged;
}
