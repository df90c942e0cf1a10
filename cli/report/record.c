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

static bool outcome_had_occasion(const json_t *outcome)
{
    const json_t *code = json_object_get(outcome, "cause");
    return code ? json_is_string(code)
                : strcmp(text_or(outcome, "reason", REPORT_NOT_CALLED_FOR),
                         REPORT_NOT_CALLED_FOR) != 0;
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
        .host = text_or(json, "host", "(not recorded)"),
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

struct advice advice_for(enum cause cause, const char *otherwise)
{
    return (struct advice){cause, cause_text(cause),
                           *cause_cure(cause) ? cause_cure(cause) : otherwise};
}

/* Up to release 0.2.0 a record had only a sentence. These parts of one decide its cure. */
static enum cause cause_of_old(const char *sentence)
{
    static const struct {
        const char *part;
        enum cause cause;
    } OLD[] = {
        {"Slurm", CAUSE_SLURM_WAITS},
        {"would reap", CAUSE_HELPER_NOT_REAPED},
        {"GPUFAST_EXIT=", CAUSE_EXIT_DRIVER},
        {"GPUFAST_DEFER=shared", CAUSE_DEFER_SHARED},
        {"GPUFAST_DEFER=", CAUSE_DEFER_OFF},
        {"4 GiB", CAUSE_MUCH_CARD_MEMORY},
        {"256 MiB", CAUSE_MUCH_PINNED_MEMORY},
        {"so full", CAUSE_CARD_CROWDED},
        {"not beside the library", CAUSE_NO_HELPER},
        {"can be written", CAUSE_PROFILE_UNWRITABLE},
        {"work is outstanding", CAUSE_WORK_OUTSTANDING},
        {"ulimit -v", CAUSE_ADDRESS_SPACE_LIMIT},
    };
    for (size_t i = 0; i < COUNT_OF(OLD); i++)
        if (strstr(sentence, OLD[i].part))
            return OLD[i].cause;
    return CAUSE_NONE;
}

/* Gives false unless the mechanism had an occasion, and was skipped. */
static bool was_skipped(const json_t *json, const char *name, const char *otherwise,
                        struct advice *advice)
{
    const json_t *code = json_object_get(mechanism(json, name), "cause");
    const char *reason = text_or(mechanism(json, name), "reason", REPORT_NOT_CALLED_FOR);
    if (applied(json, name) || !outcome_had_occasion(mechanism(json, name)))
        return false;
    *advice = advice_for(json_is_string(code) ? cause_named(json_string_value(code))
                                              : cause_of_old(reason),
                         otherwise);
    advice->what = reason;
    return true;
}

static struct advice context_cause(const json_t *json)
{
    const char *level = text_or(json, "level", "default");
    const char *next_level = strcmp(level, "default") == 0 ? cause_cure(CAUSE_LEVEL_DEFAULT)
                             : strcmp(level, "fast") == 0  ? cause_cure(CAUSE_NEEDS_MAX)
                                                           : "none";
    struct advice advice;
    /* Release 0.1.0 blamed the program for a cudaSetDevice that it could not redirect. */
    if (was_skipped(json, "profile", cause_cure(CAUSE_FIRST_RUN), &advice) ||
        was_skipped(json, "standby", next_level, &advice) ||
        was_skipped(json, "redirect", next_level, &advice) ||
        (!applied(json, "cards") && was_skipped(json, "defer", next_level, &advice)))
        return advice;
    return advice_for(CAUSE_NO_HOST_WORK, next_level);
}

struct advice record_cause(const struct record *record, enum cost cost)
{
    struct advice advice;
    if (cost == COST_CONTEXT)
        return context_cause(record->json);
    if (cost == COST_DRIVER)
        return advice_for(applied(record->json, "keep") && record->left[COST_DRIVER] < 0.05
                              ? CAUSE_SLOW_INIT
                              : CAUSE_NO_KEEPER,
                          "none");
    return was_skipped(record->json, "exit", "none", &advice)
               ? advice
               : advice_for(CAUSE_LEFT_TO_DRIVER, "none");
}
