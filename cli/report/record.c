#include "cli/report/record.h"

#include "cli/util/text.h"
#include "common/report_format.h"

#include <math.h>

static double slowest_context(const json_t *json, bool in_background)
{
    double slowest = 0;
    const json_t *cards = json_at(json, "cards");
    for (size_t i = 0; i < json_array_size(cards); i++)
        if (!in_background || true_at(json_array_get(cards, i), "background"))
            slowest = fmax(slowest, seconds_at(json_array_get(cards, i), "context_us"));
    return slowest;
}

bool record_read(const json_t *json, struct record *record)
{
    const json_t *phases = json_at(json, "phases_us");
    const json_t *saved = json_at(json, "saved_us");
    *record = (struct record){
        .time = json_integer_value(json_at(json, "time")),
        .program = text_at(json, "script", text_at(json, "program", NULL)),
        .user = text_at(json, "user", "(not recorded)"),
        .job = text_at(json, "job", "(none)"),
        .host = text_at(json, "host", "(not recorded)"),
        .measured = saved
                        ? seconds_at(saved, "measured")
                        : fmax(0, slowest_context(json, true) - seconds_at(phases, "context_wait")),
        .estimated = seconds_at(saved, "estimated"),
        .has_estimate = saved != NULL,
        /* A teardown takes about as long as the context did. */
        .left = {seconds_at(phases, "driver_start"), seconds_at(phases, "context_wait"),
                 true_at(json, "mechanisms.exit.applied") ? 0 : slowest_context(json, false)},
        .json = json,
    };
    record->run = seconds_at(phases, "before_cuda") + seconds_at(phases, "work") +
                  seconds_at(phases, "exit") + record->left[COST_DRIVER] +
                  record->left[COST_CONTEXT] + record->left[COST_EXIT];
    return json_integer_value(json_at(json, "format")) == REPORT_FORMAT && record->program &&
           record->time > 0 && json_is_object(phases) && record->run < 1e9 &&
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
    const json_t *outcome = json_at(json_at(json, "mechanisms"), name);
    const json_t *code = json_at(outcome, "cause");
    const char *reason = text_at(outcome, "reason", REPORT_NOT_CALLED_FOR);
    if (true_at(outcome, "applied") ||
        (code ? !json_is_string(code) : strcmp(reason, REPORT_NOT_CALLED_FOR) == 0))
        return false;
    *advice =
        advice_for(code ? cause_named(json_string_value(code)) : cause_of_old(reason), otherwise);
    advice->what = reason;
    return true;
}

static struct advice context_cause(const json_t *json)
{
    const char *level = text_at(json, "level", "default");
    const char *next_level = strcmp(level, "default") == 0 ? cause_cure(CAUSE_LEVEL_DEFAULT)
                             : strcmp(level, "fast") == 0  ? cause_cure(CAUSE_NEEDS_MAX)
                                                           : "none";
    struct advice advice;
    /* Release 0.1.0 blamed the program for a cudaSetDevice that it could not redirect. */
    if (was_skipped(json, "profile", cause_cure(CAUSE_FIRST_RUN), &advice) ||
        was_skipped(json, "standby", next_level, &advice) ||
        was_skipped(json, "redirect", next_level, &advice) ||
        (!true_at(json, "mechanisms.cards.applied") &&
         was_skipped(json, "defer", next_level, &advice)))
        return advice;
    return advice_for(CAUSE_NO_HOST_WORK, next_level);
}

struct advice record_cause(const struct record *record, enum cost cost)
{
    struct advice advice;
    if (cost == COST_CONTEXT)
        return context_cause(record->json);
    if (cost == COST_DRIVER)
        return advice_for(true_at(record->json, "mechanisms.keep.applied") &&
                                  record->left[COST_DRIVER] < 0.05
                              ? CAUSE_SLOW_INIT
                              : CAUSE_NO_KEEPER,
                          "none");
    return was_skipped(record->json, "exit", "none", &advice)
               ? advice
               : advice_for(CAUSE_LEFT_TO_DRIVER, "none");
}
