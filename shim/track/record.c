#include "shim/track/record.h"

#include "common/batch/batch.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

const char *const MECHANISM_NAMES[MECHANISM_COUNT] = {
    "redirect", "defer",   "cards",  "exit",    "early",   "keep",   "sync",      "profile",
    "queues",   "standby", "pinned", "imports", "kernels", "copies", "quick_exit"};

struct gains gains;

static struct {
    _Atomic enum cause causes[MECHANISM_COUNT][2];
    char details[MECHANISM_COUNT][IMPORTS_TEXT_SIZE];
    enum cause first_attempt;
    char of_first_attempt[256];
} record;

void record_outcome(enum mechanism mechanism, bool applied, enum cause cause)
{
    atomic_compare_exchange_strong(&record.causes[mechanism][applied], &(enum cause){0}, cause);
}

void record_detail(enum mechanism mechanism, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record.details[mechanism], sizeof *record.details, format, arguments);
    va_end(arguments);
}

void record_standby(enum cause cause, const char *detail)
{
    record_detail(MECHANISM_STANDBY, "%s", detail ? detail : "");
    record_forget(MECHANISM_STANDBY);
    record_outcome(MECHANISM_STANDBY, cause == CAUSE_SERVED, cause);
}

void record_imports(enum cause cause, const char *detail)
{
    record_detail(MECHANISM_IMPORTS, "%s", detail);
    record_outcome(MECHANISM_IMPORTS, cause == CAUSE_IMPORTS_AHEAD, cause);
}

void record_first_attempt(enum cause cause, const char *detail)
{
    record.first_attempt = cause;
    snprintf(record.of_first_attempt, sizeof record.of_first_attempt, "%s", detail);
}

struct outcome first_attempt(void)
{
    return (struct outcome){false, record.first_attempt, record.of_first_attempt};
}

void record_forget(enum mechanism mechanism)
{
    record.causes[mechanism][false] = record.causes[mechanism][true] = CAUSE_NONE;
}

struct outcome outcome_of(enum mechanism mechanism)
{
    bool applied = record.causes[mechanism][true];
    return (struct outcome){applied, record.causes[mechanism][applied], record.details[mechanism]};
}

const char *outcome_text(struct outcome outcome)
{
    static char text[IMPORTS_TEXT_SIZE + 200];
    snprintf(text, sizeof text, "%s%s%s", cause_text(outcome.cause), *outcome.detail ? ": " : "",
             outcome.detail);
    return text;
}
