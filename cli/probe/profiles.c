#include "cli/probe/profiles.h"

#include "cli/util/text.h"
#include "common/profile/folder.h"
#include "common/system/host.h"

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

json_t *mechanism_json(const char *why_not, const char *otherwise)
{
    return json_pack("{sb ss}", "applies", !why_not, "detail", why_not ? why_not : otherwise);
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
        "{so so so ss s{so so so so so}}", "file", json_text(file), "script",
        json_text(*key.script ? key.script : NULL), "learned", learned, "level", LEVEL_NAMES[level],
        "follows", "queues", mechanism_json(plan.why_no_queues, text_of("%d of 8", plan.queues)),
        "copy_queues", mechanism_json(plan.why_no_copy_queues, "1"), "cards",
        mechanism_json(plan.why_no_cards, text_of("the contexts of card %s start with the driver",
                                                  cards_text(plan.cards))),
        "early", mechanism_json(plan.why_no_early, "the driver starts before main"), "standby",
        mechanism_json(plan.why_no_standby, "gpufast batch keeps standbys for it"));
}
