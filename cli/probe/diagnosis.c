#include "cli/probe/diagnosis.h"

#include "cli/probe/inspect.h"
#include "cli/probe/preload.h"
#include "cli/probe/profiles.h"
#include "cli/util/output_file.h"
#include "cli/util/text.h"
#include "common/batch/batch.h"
#include "common/policy/exit_policy.h"
#include "common/policy/start_policy.h"
#include "common/settings/settings.h"
#include "common/system/host.h"
#include "common/system/scheduler.h"

#include <ctype.h>
#include <cuda.h>
#include <gpufast.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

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
            size_t gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = changed < gap ? changed : gap;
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

static const char *why_nothing_applies(const struct exam *exam, const struct inspection *program)
{
    if (program->no_preload)
        return text_of("the shim cannot act in it: %s", program->no_preload);
    if (exam->site_off)
        return "the site has switched the shim off";
    const char *why_not = why_shim_is_off(&exam->settings, names_of(program));
    if (why_not)
        return why_not;
    for (int i = 0; i < exam->node->card_count && (why_not || i == 0); i++)
        why_not = why_no_background_context(exam->node->cards[i].compute_mode, NULL, false);
    return why_not;
}

static const char *why_no_deferral(const struct exam *exam, const struct inspection *program)
{
    if (exam->settings.defer == DEFER_OFF)
        return "GPUFAST_DEFER=off";
    const char *why_not = NULL;
    if (program->static_runtime.present)
        why_not = why_no_redirect(&exam->settings, &program->static_runtime, false);
    else if (program->runtime == RUNTIME_NONE && program->links_driver)
        why_not = "it calls the driver directly";
    return why_not && !strstr(why_not, "GPUFAST_")
               ? text_of("%s; GPUFAST_CARDS starts its contexts early", why_not)
               : why_not;
}

/* For a run on one card that holds little. */
static const char *why_no_handoff(const struct exam *exam)
{
    struct exit_choice choice = exit_choose(&(struct exit_facts){
        .mode = exam->settings.exit,
        .mps = host_has_mps_daemon(),
        .orphans_unsafe = host_orphans_unsafe(batch_is_above()),
        .slurm_step = !batch_is_above() && slurm_would_wait(false),
        .no_descriptors = access("/dev/dxg", F_OK) == 0,
        .no_helper = !exam->has_helper,
        .active_cards = 1,
    });
    return choice.action == HAND_OFF_CARDS || choice.action == HAND_OFF_ALL ? NULL : choice.reason;
}

static json_t *mechanism(const char *general, const char *why_not, const char *otherwise)
{
    return mechanism_json(general ? general : why_not, otherwise);
}

static json_t *check_program(const struct exam *exam, const char *name)
{
    static const char *const RUNTIMES[] = {"none", "shared", "static", "stripped"};
    struct inspection program = inspect_program(name);
    if (!program.path) {
        find(exam, "fault", text_of("%s: no such program", name));
        return json_null();
    }
    const char *general = why_nothing_applies(exam, &program);
    struct list files = profiles_of(&exam->settings, program.path, PROFILE_SUFFIX);
    json_t *profiles = json_array();
    for (size_t i = 0; i < files.count; i++)
        json_array_append_new(profiles, profile_json(files.items[i], exam->settings.level));
    struct start_plan plan =
        profile_plan(files.count ? files.items[0] : NULL, exam->settings.level);
    if (files.count > 1 && exam->settings.level > LEVEL_DEFAULT)
        plan.why_no_early = plan.why_no_cards = "each script's profile decides";
    bool cards_by_profile = setting_follows_level(&exam->settings, "GPUFAST_CARDS");
    struct early_facts early = {names_of(&program), .shows_cuda = inspection_shows_cuda(&program),
                                .why_not_by_profile = plan.why_no_early};
    json_t *mechanisms = json_pack(
        "{so so so so}", "early",
        mechanism(general, why_no_early_start(&exam->settings, &early),
                  "the driver and contexts start before main"),
        "defer",
        mechanism(general, why_no_deferral(exam, &program),
                  program.runtime == RUNTIME_NONE
                      ? "if it loads a shared runtime of CUDA 12 or later, as Python does"
                      : "cudaSetDevice returns at once (CUDA 12 and later)"),
        "cards",
        mechanism(general,
                  cards_by_profile ? plan.why_no_cards
                  : exam->settings.cards == CARDS_USED
                      ? "not asked for; GPUFAST_CARDS starts contexts with the driver"
                      : NULL,
                  "the named cards' contexts start with the driver"),
        "exit",
        mechanism(general, why_no_handoff(exam),
                  "gpufast-helper frees the context, unless the program's memory forbids it"));
    return json_pack("{so so ss sb sb so so}", "path", json_text(program.path), "interpreter",
                     json_text(program.interpreter), "runtime", RUNTIMES[program.runtime],
                     "links_driver", program.links_driver, "preloadable", !program.no_preload,
                     "mechanisms", mechanisms, "profiles", profiles);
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
        int folder = (int)(file_name(exam.library) - exam.library);
        exam.has_helper = access(text_of("%.*sgpufast-helper", folder, exam.library), X_OK) == 0;
        const char *off = text_of("%.*s" SITE_OFF_FILE, folder, exam.library);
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
