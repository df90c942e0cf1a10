#include "cli/probe/diagnosis.h"

#include "cli/probe/inspect.h"
#include "cli/probe/preload.h"
#include "cli/util/text.h"
#include "common/batch/batch.h"
#include "common/policy/exit_policy.h"
#include "common/policy/level_policy.h"
#include "common/policy/start_policy.h"
#include "common/settings/settings.h"
#include "common/system/host.h"
#include "common/system/records.h"
#include "common/system/scheduler.h"

#include <ctype.h>
#include <cuda.h>
#include <dirent.h>
#include <gpufast.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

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

/* `file` may be NULL. */
static struct start_plan profile_plan(const char *file, const struct settings *settings,
                                      enum level level)
{
    struct profile profile;
    /* Outside a batch or shell, `max` is shown as gpufast batch would run it. */
    bool is_learned = setting_is_given(settings, "GPUFAST_QUEUES") || batch_pid()
                          ? settings->queues == QUEUES_LEARNED
                          : level == LEVEL_MAX;
    bool known = file && profile_read(file, &profile, NULL);
    return start_plan_for(&(struct start_facts){
        level, known ? &profile : NULL, known && profile_is_complete(&profile), host_cards(),
        .wants_all_queues = !is_learned, .mps = host_has_mps_daemon(),
        .may_have_peers = host_may_have_peers()});
}

static json_t *refusal_json(enum cause cause, const char *detail)
{
    return json_pack("{sb so ss}", "applies", false, "detail", json_text(detail), "cause",
                     cause_name(cause));
}

/* Whether a mechanism applies, with the reason why not or else with what it does. */
static json_t *mechanism_json(enum cause why_not, const char *otherwise)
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

/* What was learned, and what follows at this level, or at `fast` if that is `default`. */
static json_t *profile_json(const char *file, const struct settings *settings)
{
    struct profile profile;
    struct profile_key key;
    profile_read(file, &profile, &key);
    json_t *learned = json_object();
#define PUT(name) json_object_set_new(learned, #name, json_integer((json_int_t)profile.name));
    profile.learner = profile.learner != 0;
    profile.alike_digest = 0; /* neither number says anything to a reader */
    PROFILE_FIELDS(PUT)
    enum level level = settings->level == LEVEL_DEFAULT ? LEVEL_FAST : settings->level;
    struct start_plan plan = profile_plan(file, settings, level);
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

struct exam {
    const struct node *node;
    struct settings settings;
    const char *library;
    bool has_helper;
    bool site_off;
    json_t *findings;
};

static void find(const struct exam *exam, const char *level, const char *message)
{
    json_array_append_new(exam->findings,
                          json_pack("{ss so}", "level", level, "message", json_text(message)));
}

static void check_node(const struct exam *exam)
{
    const struct node *node = exam->node;
    if (!node->has_driver || node->start_error == CUDA_ERROR_NO_DEVICE ||
        node->start_error == CUDA_ERROR_STUB_LIBRARY)
        find(exam, "note", "no GPU is visible here, so the shim has nothing to do");
    else if (node->start_error)
        find(exam, "fault",
             text_of("the driver does not start (cuInit gives %d); try nvidia-smi",
                     node->start_error));
    for (int i = 0; i < node->card_count; i++)
        if (node->cards[i].persistence == 0)
            find(exam, "warning",
                 text_of("card %d has persistence mode off, which slows every start; an "
                         "administrator can run nvidia-persistenced",
                         i));
    if (!exam->library)
        find(exam, "fault", text_of("libgpufast.so was not found near %s", own_path()));
    else if (!exam->has_helper)
        find(exam, "warning", "gpufast-helper is not beside the library, so exits stay slow");
}

/* Edits between two names, whatever their case. `known` is short. */
static size_t distance(const char *typed, const char *known)
{
    size_t row[32];
    size_t length = strlen(known);
    for (size_t j = 0; j < COUNT_OF(row); j++)
        row[j] = j;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length && j < COUNT_OF(row); j++) {
            size_t changed = diagonal + (toupper((unsigned char)*typed) != known[j - 1]);
            diagonal = row[j];
            row[j] = MIN(changed, 1 + MIN(row[j], row[j - 1]));
        }
    }
    return row[length % COUNT_OF(row)];
}

static void check_spelling(const struct exam *exam, const char *name)
{
    if (setting_named(name) || strcmp(name, LAUNCHER_VARIABLE) == 0 ||
        strcmp(name, BATCH_VARIABLE) == 0 ||
        (strncasecmp(name, "GPUFAST", strlen("GPUFAST")) != 0 &&
         strncasecmp(name, "GPU_FAST", strlen("GPU_FAST")) != 0))
        return;
    const struct setting *nearest = SETTINGS;
    for (const struct setting *setting = SETTINGS; setting->name; setting++)
        if (distance(name, setting->name) < distance(name, nearest->name))
            nearest = setting;
    find(exam, "warning", text_of("%s is not a setting; did you mean %s?", name, nearest->name));
}

static json_t *check_settings(const struct exam *exam)
{
    json_t *all = json_object();
    for (const struct setting *setting = SETTINGS; setting->name; setting++) {
        const char *value = getenv(setting->name);
        bool rejected = exam->settings.rejected & (1U << (setting - SETTINGS));
        bool in_force = setting_is_given(&exam->settings, setting->name);
        if (rejected)
            find(exam, "fault",
                 text_of("%s takes %s, not '%.80s'", setting->name, setting->accepts, value));
        json_object_set_new(all, setting->name,
                            json_pack("{so sb}", "value",
                                      json_text(in_force ? value : setting->fallback), "default",
                                      !in_force));
    }
    for (char **entry = environ; *entry; entry++)
        check_spelling(exam, name_in(*entry));
    return all;
}

static struct program_names names_of(const struct inspection *program)
{
    return (struct program_names){file_name(program->path),
                                  program->interpreter ? file_name(program->interpreter) : NULL};
}

static enum cause why_nothing_applies(const struct exam *exam, const struct inspection *program)
{
    if (program->no_preload)
        return CAUSE_NOT_PRELOADABLE;
    if (exam->site_off)
        return CAUSE_SITE_OFF;
    enum cause why_not = why_shim_is_off(&exam->settings, names_of(program));
    if (why_not)
        return why_not;
    for (int i = 0; i < exam->node->card_count && (why_not || i == 0); i++)
        why_not = why_no_background_context(exam->node->cards[i].compute_mode, CAUSE_NONE, false);
    return why_not;
}

static json_t *deferral_json(const struct exam *exam, const struct inspection *program)
{
    enum cause why_not = exam->settings.defer == DEFER_OFF ? CAUSE_DEFER_OFF
                         : program->static_runtime.present
                             ? why_no_redirect(&exam->settings, &program->static_runtime, false)
                         : program->runtime == RUNTIME_NONE && program->links_driver
                             ? CAUSE_CALLS_DRIVER
                             : CAUSE_NONE;
    if (why_not && why_not != CAUSE_STRIPPED && !*cause_cure(why_not))
        return refusal_json(
            why_not, text_of("%s; GPUFAST_CARDS starts its contexts early", cause_text(why_not)));
    return mechanism_json(why_not,
                          program->runtime == RUNTIME_NONE
                              ? "if it loads a shared runtime of CUDA 12 or later, as Python does"
                              : "cudaSetDevice returns at once (CUDA 12 and later)");
}

/* For a run on one card that holds little. */
static json_t *exit_json(const struct exam *exam, bool in_batch)
{
    struct exit_choice choice = exit_choose(&(struct exit_facts){
        .mode = exam->settings.exit,
        .mps = host_has_mps_daemon(),
        .orphans_unsafe = host_orphans_unsafe(in_batch),
        .slurm_step = !in_batch && slurm_would_wait(false),
        .no_descriptors = access("/dev/dxg", F_OK) == 0,
        .no_helper = !exam->has_helper,
        .active_cards = 1,
    });
    bool hands_off = choice.action == HAND_OFF_CARDS || choice.action == HAND_OFF_ALL;
    return mechanism_json(
        hands_off ? CAUSE_NONE : choice.reason,
        "gpufast-helper frees the context, unless the program's memory forbids it");
}

/* With `of_level`, also those that only a level gives; `fast` and `max` as under gpufast batch. */
static json_t *mechanisms_json(const struct exam *exam, const struct inspection *program,
                               struct list files, bool of_level)
{
    const struct settings *settings = &exam->settings;
    struct start_plan plan =
        profile_plan(files.count ? files.items[0] : NULL, settings, settings->level);
    if (files.count > 1 && settings->level > LEVEL_DEFAULT)
        plan.why_no_early = plan.why_no_cards = plan.why_no_queues = plan.why_no_standby =
            CAUSE_SEVERAL_SCRIPTS;
    struct early_facts early = {names_of(program), .shows_cuda = inspection_shows_cuda(program),
                                .why_not_by_profile = plan.why_no_early};
    json_t *all = json_pack(
        "{so so so so}", "early",
        mechanism_json(why_no_early_start(settings, &early),
                       "the driver and contexts start before main"),
        "defer", deferral_json(exam, program), "cards",
        mechanism_json(setting_follows_level(settings, "GPUFAST_CARDS") ? plan.why_no_cards
                       : settings->cards == CARDS_USED                  ? CAUSE_CARDS_NOT_ASKED
                                                                        : CAUSE_NONE,
                       "the named cards' contexts start with the driver"),
        "exit", exit_json(exam, batch_is_above() || (of_level && settings->level > LEVEL_DEFAULT)));
    if (of_level)
        json_object_update_new(
            all,
            json_pack(
                "{so so}", "queues",
                mechanism_json(plan.why_no_queues, text_of("%d of 8", plan.queues)), "standby",
                mechanism_json(settings->level < LEVEL_MAX ? CAUSE_NEEDS_MAX : plan.why_no_standby,
                               "gpufast batch and gpufast shell keep standbys for it")));
    enum cause general = why_nothing_applies(exam, program);
    for (void *at = json_object_iter(all); general && at; at = json_object_iter_next(all, at))
        json_object_iter_set_new(
            all, at,
            program->no_preload
                ? refusal_json(general, text_of("%s: %s", cause_text(general), program->no_preload))
                : mechanism_json(general, NULL));
    return all;
}

static json_t *check_program(const struct exam *exam, const char *name)
{
    static const char *const RUNTIMES[] = {"none", "shared", "static", "stripped"};
    struct inspection program = inspect_program(name);
    if (!program.path) {
        find(exam, "fault", text_of("%s: no such program", name));
        return json_null();
    }
    struct list files = profiles_of(&exam->settings, program.path, PROFILE_SUFFIX);
    json_t *profiles = json_array();
    for (size_t i = 0; i < files.count; i++)
        json_array_append_new(profiles, profile_json(files.items[i], &exam->settings));
    json_t *levels = json_object();
    struct exam other = *exam;
    for (other.settings.level = LEVEL_DEFAULT; other.settings.level <= LEVEL_MAX;
         other.settings.level++)
        json_object_set_new(levels, LEVEL_NAMES[other.settings.level],
                            mechanisms_json(&other, &program, files, true));
    return json_pack("{so so ss sb sb so so so}", "path", json_text(program.path), "interpreter",
                     json_text(program.interpreter), "runtime", RUNTIMES[program.runtime],
                     "links_driver", program.links_driver, "preloadable", !program.no_preload,
                     "mechanisms", mechanisms_json(exam, &program, files, false), "profiles",
                     profiles, "levels", levels);
}

json_t *diagnose(const struct node *node, const char *program, struct list inherited)
{
    struct exam exam = {.node = node, .library = library_path(), .findings = json_array()};
    settings_read(&exam.settings, environ);
    char profiles[PATH_MAX] = "";
    if (exam.settings.level > LEVEL_DEFAULT &&
        !(profile_folder(&exam.settings, profiles) && can_write_in(profiles)))
        find(&exam, "warning",
             text_of("no profile can be written in '%s', so every run is a first one; set "
                     "GPUFAST_PROFILES",
                     profiles));
    if (exam.library) {
        exam.has_helper = access(path_beside(exam.library, "gpufast-helper"), X_OK) == 0;
        const char *off = path_beside(exam.library, SITE_OFF_FILE);
        exam.site_off = access(off, F_OK) == 0;
        if (exam.site_off)
            find(&exam, "warning", text_of("the shim is off for everyone while %s exists", off));
    }
    check_node(&exam);
    const char *preload = getenv("LD_PRELOAD");
    struct list others = other_preloads(preload);
    bool preloaded = preload && strstr(preload, "libgpufast.so");
    if (preloaded && others.count && starts_with(preload, others.items[0]))
        find(&exam, "note",
             "another preload comes before the shim; if it hooks dlsym, the shim stands aside");

    if (*exam.settings.report && !can_write_in(exam.settings.report))
        find(&exam, "warning",
             text_of("GPUFAST_REPORT: %s cannot be written, so every record is lost",
                     exam.settings.report));
    json_t *settings = check_settings(&exam);
    json_t *checked = program ? check_program(&exam, program) : json_null();
    return json_pack("{si ss so sb so so so so so so so}", "format", 1, "gpufast", GPUFAST_VERSION,
                     "library", json_text(exam.library), "preloaded", preloaded, "other_preloads",
                     json_texts(others.items), "gpu", node_json(node), "gpu_processes",
                     json_texts(driver_users().items), "settings", settings, "inherited",
                     json_texts(inherited.items), "program", checked, "findings", exam.findings);
}
