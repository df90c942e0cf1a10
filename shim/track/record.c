#include "shim/track/record.h"

#include <stdatomic.h>
#include <stdio.h>

const char *const MECHANISM_NAMES[MECHANISM_COUNT] = {"redirect", "defer",   "cards",  "exit",
                                                      "early",    "keep",    "sync",   "profile",
                                                      "queues",   "standby", "pinned", "imports"};

static const char *_Atomic reasons[MECHANISM_COUNT][2];

void record_outcome(enum mechanism mechanism, bool applied, const char *reason)
{
    const char *none = NULL;
    atomic_compare_exchange_strong(&reasons[mechanism][applied], &none, reason);
}

static enum cause cause_of_standby;
static const char *detail_of_standby = "";

void record_standby(enum cause cause, const char *detail)
{
    static char text[400];
    snprintf(text, sizeof text, "%s%s%s", cause_text(cause), detail && *detail ? ": " : "",
             detail ? detail : "");
    cause_of_standby = cause;
    detail_of_standby = detail && *detail ? text + strlen(cause_text(cause)) + strlen(": ") : "";
    record_forget(MECHANISM_STANDBY);
    record_outcome(MECHANISM_STANDBY, cause == CAUSE_SERVED, text);
}

void record_imports(enum cause cause, const char *detail)
{
    static char text[400];
    snprintf(text, sizeof text, "%s: %s", cause_text(cause), detail);
    record_outcome(MECHANISM_IMPORTS, cause == CAUSE_IMPORTS_AHEAD, text);
}

enum cause standby_cause(const char **detail)
{
    *detail = detail_of_standby;
    return cause_of_standby;
}

void record_forget(enum mechanism mechanism)
{
    reasons[mechanism][false] = reasons[mechanism][true] = NULL;
}

struct outcome outcome_of(enum mechanism mechanism)
{
    bool applied = reasons[mechanism][true] != NULL;
    return (struct outcome){applied, reasons[mechanism][applied]};
}
