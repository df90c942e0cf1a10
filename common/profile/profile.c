#include "common/profile/profile.h"

#include "common/system/processes.h"
#include "common/system/records.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER "gpufast-profile 2\n"

enum { RUNS_WITHOUT_EARLY_START = 8, RUNS_TO_NARROW = 16 };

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

static bool read_number(const char *member, uint64_t *number)
{
    char label[32];
    snprintf(label, sizeof label, "\n%s ", member);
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
#define READ(name) whole = read_number(#name, &profile->name) && whole;
    PROFILE_FIELDS(READ)
    if (key) {
        read_line("\nprogram ", key->program, sizeof key->program);
        read_line("\nscript ", key->script, sizeof key->script);
    }
    return whole;
}

bool profile_write(char *path, const struct profile *profile, const struct profile_key *key)
{
#define FORMAT(name) #name " %" PRIu64 "\n"
#define VALUE(name) , profile->name
    int size = snprintf(text, sizeof text, HEADER "program %s\nscript %s\n" PROFILE_FIELDS(FORMAT),
                        key->program, key->script PROFILE_FIELDS(VALUE));
    return profile_replace_file(path, text, (size_t)size);
}

bool profile_replace_file(char *path, const char *bytes, size_t size)
{
    static char draft[PATH_MAX];
    /* Hosts that share the folder may have the same pid, but not in the same nanosecond. */
    if (snprintf(draft, sizeof draft, "%s.%d-%" PRIx64, path, (int)getpid(), now_ns()) >= PATH_MAX)
        return false;
    folders_make_for(path, 0700);
    if (!file_create(draft, 0600, bytes, size))
        return false;
    return rename(draft, path) == 0 || (unlink(draft), false);
}

struct profile profile_widen(struct profile known, struct profile run)
{
    struct profile wider;
#define MOST(name) wider.name = MAX(known.name, run.name);
    PROFILE_FIELDS(MOST)
    wider.cards = known.cards | run.cards;
    wider.cards_vary |= known.cards && (run.cards & ~known.cards) && !run.several_cards;
    if (run.visible_cards) {
        wider.visible_cards = run.visible_cards;
        wider.partitioned = run.partitioned;
        wider.under_mps = run.under_mps;
    }
    return wider;
}

/* A wrong guess about any of these costs time alone. Fewer streams could hang a run, and an early
 * start could fail one. */
#define NARROWING_FIELDS(X) \
    X(cards)                \
    X(cards_vary) X(several_cards) X(long_runs) X(forks_first) X(own_contexts) X(asks_free_memory)

static uint64_t narrowing_digest(const struct profile *profile)
{
    uint64_t hash = HASH_START;
#define ADD(name) hash = hash_bytes(hash, &profile->name, sizeof profile->name);
    NARROWING_FIELDS(ADD)
    return hash >> 1; /* JSON's readers take 63 bits */
}

struct profile profile_count_run(struct profile known, struct profile run)
{
    known.learner = run.default_streams ? 0 : known.learner;
    known.cards_vary |= run.cards && run.cards != known.cards;
    if (known.cards && !run.cards)
        known.runs_until_next_early_start = RUNS_WITHOUT_EARLY_START;
    uint64_t digest = narrowing_digest(&run);
    bool narrower = run.default_streams && digest != narrowing_digest(&known);
    known.alike_runs = narrower ? (digest == known.alike_digest ? known.alike_runs : 0) + 1 : 0;
    if (known.alike_runs >= RUNS_TO_NARROW) {
#define TAKE(name) known.name = run.name;
        NARROWING_FIELDS(TAKE)
        known.alike_runs = known.runs_until_next_early_start = 0;
    }
    known.alike_digest = known.alike_runs ? digest : 0;
    return known;
}

uint64_t profile_learner(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return hash_text(HASH_START, host) >> 33 << 32 | (uint32_t)getpid();
}

bool profile_is_complete(const struct profile *profile)
{
    return profile->default_streams &&
           (!profile->learner || (profile->learner >> 32 == profile_learner() >> 32 &&
                                  !process_is_alive((int)(uint32_t)profile->learner)));
}

enum { HASH_DIGITS = 16, NAME_SIZE = 32 };

bool profile_path(const struct settings *settings, uint64_t hash, const char *suffix,
                  char path[PATH_MAX])
{
    bool fits = profile_folder(settings, path) && strlen(path) < PATH_MAX - NAME_SIZE;
    if (fits)
        snprintf(path + strlen(path), NAME_SIZE, "/%016" PRIx64 "%s", hash, suffix);
    else
        *path = '\0';
    return fits;
}

bool profile_is_named(const char *name)
{
    static const char *const SUFFIXES[] = {PROFILE_SUFFIX, SHARED_SUFFIX,  IMPORTS_SUFFIX,
                                           CAUSE_SUFFIX,   KERNELS_SUFFIX, NULL};
    return strspn(name, "0123456789abcdef") == HASH_DIGITS &&
           starts_with_one(name + HASH_DIGITS, SUFFIXES);
}

struct sweep {
    enum { COUNTING, AVERAGING, REMOVING } step;
    const char *spared;
    int64_t count;
    int64_t sum;
};

static void visit(int folder, const char *name, void *data)
{
    struct sweep *sweep = data;
    struct stat status;
    if (!profile_is_named(name) || strcmp(name, sweep->spared) == 0)
        return;
    sweep->count += sweep->step == COUNTING;
    if (sweep->step == COUNTING || fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    int64_t used = MAX(status.st_atime, status.st_mtime);
    if (sweep->step == AVERAGING)
        sweep->sum += used;
    else if (used <= sweep->sum / sweep->count)
        unlinkat(folder, name, 0);
}

void profile_bound_folder(char *path)
{
    char *slash = strrchr(path, '/');
    *slash = '\0';
    struct sweep sweep = {.spared = slash + 1};
    folder_each(path, visit, &sweep);
    for (int step = AVERAGING; sweep.count >= MAX_PROFILES && step <= REMOVING; step++) {
        sweep.step = step;
        folder_each(path, visit, &sweep);
    }
    *slash = '/';
}
