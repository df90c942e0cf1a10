#include "cli/report/record.h"

#include "common/report_format.h"

#include <math.h>

static const char *text_or(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

static double seconds_at(const json_t *object, const char *key)
{
    return fmax(0, json_number_value(json_object_get(object, key))) / 1e6;
}

static const json_t *mechanism(const json_t *json, const char *name)
{
    return json_object_get(json_object_get(json, "mechanisms"), name);
}

static bool applied(const json_t *json, const char *name)
{
    return json_is_true(json_object_get(mechanism(json, name), "applied"));
}

/* Why a mechanism that had an occasion was skipped, or NULL. */
static const char *why_skipped(const json_t *json, const char *name)
{
    const char *reason = text_or(mechanism(json, name), "reason", REPORT_NOT_CALLED_FOR);
    return applied(json, name) || strcmp(reason, REPORT_NOT_CALLED_FOR) == 0 ? NULL : reason;
}

static double slowest_context(const json_t *json, bool in_background)
{
    double slowest = 0;
    const json_t *cards = json_object_get(json, "cards");
    for (size_t i = 0; i < json_array_size(cards); i++)
        if (!in_background || json_is_true(json_object_get(json_array_get(cards, i), "background")))
            slowest = fmax(slowest, seconds_at(json_array_get(cards, i), "context_us"));
    return slowest;
}

bool record_read(const json_t *json, struct record *record)
{
    const json_t *phases = json_object_get(json, "phases_us");
    const json_t *saved = json_object_get(json, "saved_us");
    *record = (struct record){
        .time = json_integer_value(json_object_get(json, "time")),
        .program = text_or(json, "script", text_or(json, "program", NULL)),
        .user = text_or(json, "user", "(not recorded)"),
        .job = text_or(json, "job", "(none)"),
        .measured = saved
                        ? seconds_at(saved, "measured")
                        : fmax(0, slowest_context(json, true) - seconds_at(phases, "context_wait")),
        .estimated = seconds_at(saved, "estimated"),
        .has_estimate = saved != NULL,
        /* A teardown takes about as long as the context did. */
        .left = {seconds_at(phases, "driver_start"), seconds_at(phases, "context_wait"),
                 applied(json, "exit") ? 0 : slowest_context(json, false)},
        .json = json,
    };
    record->run = seconds_at(phases, "before_cuda") + seconds_at(phases, "work") +
                  seconds_at(phases, "exit") + record->left[COST_DRIVER] +
                  record->left[COST_CONTEXT] + record->left[COST_EXIT];
    return json_integer_value(json_object_get(json, "format")) == REPORT_FORMAT &&
           record->program && record->time > 0 && json_is_object(phases) && record->run < 1e9 &&
           record->measured + record->estimated < 1e9;
}

#define USE_BATCH "run the sweep or the job script under gpufast batch"
#define USE_FAST "set GPUFAST_LEVEL=fast"
#define USE_MAX "use gpufast batch --level max"

/* By a part of the shim's reason, which older releases word in the same way. */
static const char *advice_for(const char *reason, const char *otherwise)
{
    static const char *const ADVICE[][2] = {
        {"Slurm", USE_BATCH},
        {"would reap", USE_BATCH},
        {"GPUFAST_EXIT=", "unset GPUFAST_EXIT"},
        {"GPUFAST_DEFER=", "unset GPUFAST_DEFER"},
        {"4 GiB", USE_FAST},
        {"256 MiB", USE_FAST},
        {"so full", USE_FAST},
        {"not beside the library", "install gpufast-helper beside libgpufast.so"},
        {"can be written", "set GPUFAST_PROFILES to a folder that can be written"},
        {"work is outstanding", "have the program call cudaDeviceSynchronize before it ends"},
        {"ulimit -v", "lift ulimit -v"},
    };
    for (size_t i = 0; i < COUNT_OF(ADVICE); i++)
        if (strstr(reason, ADVICE[i][0]))
            return ADVICE[i][1];
    return otherwise;
}

static struct cause context_cause(const json_t *json)
{
    const char *level = text_or(json, "level", "default");
    const char *next_level = strcmp(level, "default") == 0 ? USE_FAST
                             : strcmp(level, "fast") == 0  ? USE_MAX
                                                           : "none";
    /* Release 0.1.0 blamed the program for a cudaSetDevice that it could not redirect. */
    const char *const reasons[] = {why_skipped(json, "profile"), why_skipped(json, "standby"),
                                   why_skipped(json, "redirect"),
                                   applied(json, "cards") ? NULL : why_skipped(json, "defer")};
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (reasons[i])
            return (struct cause){reasons[i],
                                  advice_for(reasons[i], i ? next_level : "run it again")};
    return (struct cause){"it uses its context at once, with no host work to overlap", next_level};
}

struct cause record_cause(const struct record *record, enum cost cost)
{
    if (cost == COST_CONTEXT)
        return context_cause(record->json);
    if (cost == COST_DRIVER)
        return applied(record->json, "keep") && record->left[COST_DRIVER] < 0.05
                   ? (struct cause){"cuInit takes this long even beside a keeper", USE_MAX}
                   : (struct cause){
                         "no keeper was running as it started, so cuInit registered the card anew",
                         USE_BATCH};
    const char *reason = why_skipped(record->json, "exit");
    return (struct cause){reason ? reason : "the teardown was left to the driver",
                          advice_for(reason ? reason : "", "none")};
}
