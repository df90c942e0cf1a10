#include "cli/probe/profiles.h"

#include "cli/util/text.h"
#include "common/profile/profile.h"
#include "common/system/host.h"
#include "common/system/records.h"

#include <dirent.h>
#include <stdlib.h>

struct list profiles_of(const struct settings *settings, const char *path, const char *suffix)
{
    struct list files = {0};
    char folder[PATH_MAX];
    struct dirent **entries = NULL;
    char *real = path ? realpath(path, NULL) : NULL;
    int count = profile_folder(settings, folder) ? scandir(folder, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        struct profile profile;
        struct profile_key key;
        const char *file = text_of("%s/%s", folder, entries[i]->d_name);
        if (profile_is_named(entries[i]->d_name) && strstr(entries[i]->d_name, suffix) &&
            (!path || (real && profile_read(file, &profile, &key) &&
                       (strcmp(key.program, real) == 0 || strcmp(key.script, real) == 0))))
            list_add(&files, file);
    }
    free(real);
    return files;
}

struct start_plan profile_plan(const char *file, enum level level)
{
    struct profile profile;
    bool known = file && profile_read(file, &profile, NULL);
    return start_plan_for(&(struct start_facts){level, known ? &profile : NULL,
                                                known && profile_is_complete(&profile),
                                                host_cards(), host_has_mps_daemon(), false});
}

json_t *refusal_json(enum cause cause, const char *detail)
{
    return json_pack("{sb so ss}", "applies", false, "detail", json_text(detail), "cause",
                     cause_name(cause));
}

json_t *mechanism_json(enum cause why_not, const char *otherwise)
{
    return why_not
               ? refusal_json(why_not, cause_text(why_not))
               : json_pack("{sb so sn}", "applies", true, "detail", json_text(otherwise), "cause");
}

const char *profile_companion(const char *file, const char *suffix)
{
    return text_of("%.*s%s", (int)(strrchr(file, '.') - file), file, suffix);
}

/* What the script's last template has left, or NULL. */
static json_t *imports_json(const char *file)
{
    static const char FORMAT[] = "gpufast-cause 1\n";
    char text[1024];
    if (!starts_with(file_start(profile_companion(file, CAUSE_SUFFIX), text, sizeof text), FORMAT))
        return NULL;
    char *name = text + strlen(FORMAT);
    char *detail = name;
    strsep(&detail, " ");
    detail = strsep(&detail, "\n");
    enum cause cause = cause_named(name);
    const char *sentence =
        detail && *detail ? text_of("%s: %s", cause_text(cause), detail) : cause_text(cause);
    return cause == CAUSE_IMPORTS_AHEAD ? mechanism_json(CAUSE_NONE, sentence)
                                        : refusal_json(cause, sentence);
}

json_t *profile_json(const char *file, enum level level)
{
    struct profile profile;
    struct profile_key key;
    profile_read(file, &profile, &key);
    json_t *learned = json_object();
#define PUT(name) json_object_set_new(learned, #name, json_integer((json_int_t)profile.name));
    profile.learner = profile.learner != 0;
    profile.alike_digest = 0; /* neither number says anything to a reader */
    PROFILE_ALL_FIELDS(PUT)
    level = level == LEVEL_DEFAULT ? LEVEL_FAST : level;
    struct start_plan plan = profile_plan(file, level);
    return json_pack(
        "{so so so ss s{so so so so so so*}}", "file", json_text(file), "script",
        json_text(*key.script ? key.script : NULL), "learned", learned, "level", LEVEL_NAMES[level],
        "follows", "queues", mechanism_json(plan.why_no_queues, text_of("%d of 8", plan.queues)),
        "copy_queues", mechanism_json(plan.why_no_copy_queues, "1"), "cards",
        mechanism_json(plan.why_no_cards, text_of("the contexts of card %s start with the driver",
                                                  cards_text(plan.cards))),
        "early", mechanism_json(plan.why_no_early, "the driver starts before main"), "standby",
        mechanism_json(plan.why_no_standby, "gpufast batch keeps standbys for it"), "imports",
        imports_json(file));
}
