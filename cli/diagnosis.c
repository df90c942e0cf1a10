#include "diagnosis.h"

#include "host.h"
#include "inspect.h"
#include "preload.h"
#include "processes.h"
#include "settings.h"
#include "text.h"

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
        bool in_force = value && value[strspn(value, " \t")] && !rejected;
        if (rejected)
            find(exam, "fault",
                 text_of("%s takes %s, not '%.80s'", setting->name, setting->accepts, value));
        json_object_set_new(all, setting->name,
                            json_pack("{so sb}", "value",
                                      json_text(in_force ? value : setting->fallback), "default",
                                      !in_force));
    }
    for (char **entry = environ; *entry; entry++)
        check_spelling(exam, text_of("%.*s", (int)strcspn(*entry, "="), *entry));
    return all;
}

static bool is_named(const char *globs, const struct inspection *program)
{
    return globs_match(globs, file_name(program->path)) ||
           (program->interpreter && globs_match(globs, file_name(program->interpreter)));
}

static const char *obstacle_to_early_start(const struct exam *exam,
                                           const struct inspection *program)
{
    if (!exam->settings.early)
        return "not asked for; gpufast tune tells whether GPUFAST_EARLY=on is safe and helps";
    if (!inspection_shows_cuda(program) && !*exam->settings.only)
        return "it shows no CUDA code; name it in GPUFAST_ONLY, or use gpufast run";
    return NULL;
}

static const char *obstacle_to_all(const struct exam *exam, const struct inspection *program)
{
    if (program->no_preload)
        return text_of("LD_PRELOAD cannot reach it: %s; link it with -lgpufast instead",
                       program->no_preload);
    if (exam->site_off)
        return "the site has switched the shim off";
    if (!exam->settings.enabled)
        return "the shim is switched off; see the settings";
    if (is_named(exam->settings.skip, program))
        return "GPUFAST_SKIP names it";
    if (*exam->settings.only && !is_named(exam->settings.only, program))
        return "GPUFAST_ONLY does not name it";
    for (int i = 0; i < exam->node->card_count; i++)
        if (exam->node->cards[i].compute_mode == CU_COMPUTEMODE_DEFAULT)
            return NULL;
    return exam->node->card_count ? "no card is in the default compute mode, which only an "
                                    "administrator can change"
                                  : NULL;
}

static const char *obstacle_to_deferral(const struct exam *exam, const struct inspection *program)
{
    if (exam->settings.defer == DEFER_OFF)
        return "GPUFAST_DEFER=off; unset it";
    if (program->runtime == RUNTIME_STATIC && exam->settings.defer == DEFER_SHARED)
        return "GPUFAST_DEFER=shared leaves a static runtime alone; unset it";
    if (program->no_redirect)
        return program->runtime == RUNTIME_STRIPPED
                   ? program->no_redirect
                   : text_of("%s; GPUFAST_CARDS starts its contexts early", program->no_redirect);
    if (program->runtime == RUNTIME_NONE && program->links_driver)
        return "it calls the driver directly; GPUFAST_CARDS starts its contexts early";
    return NULL;
}

static const char *obstacle_to_handoff(const struct exam *exam)
{
    if (exam->settings.exit == EXIT_DRIVER || exam->settings.exit == EXIT_RESET)
        return "GPUFAST_EXIT chooses another way; unset it";
    if (!exam->has_helper)
        return "gpufast-helper is not beside the library; install it there";
    if (host_orphans_unsafe())
        return "PID 1 does not reap; start the container with --init";
    if (host_has_mps_daemon())
        return "an MPS daemon seems to run, and its server does the teardown";
    if (host_slurm_would_wait(false) && exam->settings.exit == EXIT_AUTO)
        return "Slurm would wait for the helper, except in a job script that runs gpufast keep";
    return NULL;
}

static json_t *mechanism(const char *general, const char *obstacle, const char *otherwise)
{
    const char *reason = general ? general : obstacle;
    return json_pack("{sb ss}", "applies", !reason, "detail", reason ? reason : otherwise);
}

static json_t *check_program(const struct exam *exam, const char *name)
{
    static const char *const RUNTIMES[] = {"none", "shared", "static", "stripped"};
    struct inspection program = inspect_program(name);
    if (!program.path) {
        find(exam, "fault", text_of("%s: no such program", name));
        return json_null();
    }
    const char *general = obstacle_to_all(exam, &program);
    json_t *mechanisms = json_pack(
        "{so so so so}", "early",
        mechanism(general, obstacle_to_early_start(exam, &program),
                  "the driver and contexts start before main"),
        "defer",
        mechanism(general, obstacle_to_deferral(exam, &program),
                  program.runtime == RUNTIME_NONE
                      ? "if it loads a shared runtime of CUDA 12 or later, as Python does"
                      : "cudaSetDevice returns at once (CUDA 12 and later)"),
        "cards",
        mechanism(general,
                  exam->settings.cards == CARDS_USED
                      ? "not asked for; GPUFAST_CARDS starts contexts with the driver"
                      : NULL,
                  "the named cards' contexts start with the driver"),
        "exit",
        mechanism(general, obstacle_to_handoff(exam),
                  "a helper takes the teardown, unless what the program holds forbids it"));
    return json_pack("{so so ss sb sb so}", "path", json_text(program.path), "interpreter",
                     json_text(program.interpreter), "runtime", RUNTIMES[program.runtime],
                     "links_driver", program.links_driver, "preloadable", !program.no_preload,
                     "mechanisms", mechanisms);
}

json_t *diagnose(const struct node *node, const char *program)
{
    struct exam exam = {.node = node, .library = library_path(), .findings = json_array()};
    settings_read(&exam.settings);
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

    json_t *settings = check_settings(&exam);
    json_t *checked = program ? check_program(&exam, program) : json_null();
    return json_pack("{si ss so sb so so so so so so}", "format", 1, "gpufast", GPUFAST_VERSION,
                     "library", json_text(exam.library), "preloaded", preloaded, "other_preloads",
                     json_texts(others.items), "gpu", node_json(node), "gpu_processes",
                     json_texts(driver_users().items), "settings", settings, "program", checked,
                     "findings", exam.findings);
}
