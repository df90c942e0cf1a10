#include "shim/track/record.h"

#include <stdatomic.h>

const char *const MECHANISM_NAMES[MECHANISM_COUNT] = {"redirect", "defer",   "cards", "exit",
                                                      "early",    "keep",    "sync",  "profile",
                                                      "queues",   "standby", "pinned"};

static const char *_Atomic reasons[MECHANISM_COUNT][2];

void record_outcome(enum mechanism mechanism, bool applied, const char *reason)
{
    const char *none = NULL;
    atomic_compare_exchange_strong(&reasons[mechanism][applied], &none, reason);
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
