/* What the gate does for each driver function: which contexts it waits for, and which hooks run. */

#include "common/settings/settings.h"
#include "shim/copies/staging.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/core/state/lock.h"
#include "shim/interpose/bindings.h"
#include "shim/interpose/gate.h"
#include "shim/kernels/kernels.h"
#include "shim/lifecycle/process.h"
#include "shim/memory/card_memory.h"
#include "shim/memory/pinned.h"
#include "shim/start/deferral.h"
#include "shim/start/named_cards.h"
#include "shim/track/contexts.h"
#include "shim/track/resources.h"
#include "shim/track/streams.h"
#include "shim/track/usage.h"
#include "shim/wait/wait.h"

/* The allow-list. On a real card these neither block nor give another answer while a Retain is
 * under way, or they concern the current card alone. Every other call waits for all cards. */
static const struct {
    char name[32];
    enum wait_rule wait;
} WAIT_RULES[] = {
    {"cuInit", WAIT_NEVER}, /* its hook deals with an early start */
    {"cuDriverGetVersion", WAIT_NEVER},
    {"cuGetProcAddress", WAIT_NEVER},
    {"cuGetErrorName", WAIT_NEVER},
    {"cuGetErrorString", WAIT_NEVER},
    {"cuModuleGetLoadingMode", WAIT_DRIVER},
    {"cuDeviceGet", WAIT_NONE},
    {"cuDeviceGetCount", WAIT_NONE},
    {"cuDeviceGetName", WAIT_NONE},
    {"cuDeviceGetUuid", WAIT_NONE},
    {"cuDeviceGetAttribute", WAIT_NONE},
    {"cuDeviceGetPCIBusId", WAIT_NONE},
    {"cuDeviceTotalMem", WAIT_NONE},
    {"cuCtxSetCurrent", WAIT_NONE},
    {"cuCtxGetDevice", WAIT_NONE},
    {"cuDevicePrimaryCtxRetain", WAIT_NONE}, /* its hook waits for the card that it names */
    /* Whoever learns the context goes on to use it, the runtime through its private tables. */
    {"cuCtxGetCurrent", WAIT_CURRENT},
    {"cuCtxGetFlags", WAIT_OWN_CARD},
    {"cuMemAlloc", WAIT_OWN_CARD},
    {"cuMemGetInfo", WAIT_OWN_CARD},
};

static CUresult init(unsigned flags)
{
    return process_init_driver(NEXT(init), flags);
}

static CUresult wrap_found(CUresult result, const char *name, void **function)
{
    if (result == CUDA_SUCCESS && function && *function)
        *function = hooks_wrap(name, *function);
    return result;
}

static CUresult get_proc_address(const char *name, void **function, int version, cuuint64_t flags)
{
    return wrap_found(NEXT(get_proc_address)(name, function, version, flags), name, function);
}

static CUresult get_proc_address_v2(const char *name, void **function, int version,
                                    cuuint64_t flags, CUdriverProcAddressQueryResult *status)
{
    return wrap_found(NEXT(get_proc_address_v2)(name, function, version, flags, status), name,
                      function);
}

/* The driver's own cuMemFreeHost refuses the shim's pinned memory. A library that has no _init is
 * bound and run before the shim hears of it, so the driver's symbols must lead to the shim. */
static void take_symbols_that_free(const uintptr_t *arguments)
{
    static const char NAMES[][24] = {"cuMemFreeHost", "cuGetProcAddress", "cuGetProcAddress_v2"};
    if (arguments[1] < SMALLEST_SERVED || !driver_started_here() || pinned_is_used())
        return;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        void *real = driver_symbol(NAMES[i]);
        void *stub = real && driver_holds(real) ? hooks_wrap(NAMES[i], real) : real;
        lock_take(LOCK_STATE);
        bool is_taken = stub == real || object_redirect(driver_object(), NAMES[i], stub);
        lock_release(LOCK_STATE);
        if (!is_taken)
            driver_note_unseen_calls(CAUSE_LIBRARY_SEEN_LATE);
    }
    bindings_check(); /* for such a library that is loaded already */
}

static const struct hook FREE_HOST_HOOKS[] = {
    WATCH("cuMemHostAlloc", take_symbols_that_free),
    WATCH("cuMemAllocHost", take_symbols_that_free),
    {0},
};

static const struct hook ENTRY_HOOKS[] = {
    HOOK("cuInit", init),
    HOOK("cuGetProcAddress", get_proc_address),
    HOOK("cuGetProcAddress_v2", get_proc_address_v2),
    {0},
};

enum { SHORTEST_NAME = sizeof "cuInit" - 1 };

/* Versions and stream variants follow an underscore, and driver names have no other. */
static bool same_function(const char *one, const char *other)
{
    if (memcmp(one, other, SHORTEST_NAME) != 0)
        return false;
    while (*one == *other && *one && *one != '_') {
        one++;
        other++;
    }
    return (!*one || *one == '_') && (!*other || *other == '_');
}

static void note_unknown_version(const uintptr_t *arguments)
{
    (void)arguments;
    driver_note_unseen_calls(CAUSE_UNKNOWN_CALL);
}

static enum wait_rule wait_rule_for(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(WAIT_RULES); i++)
        if (same_function(name, WAIT_RULES[i].name))
            return WAIT_RULES[i].wait;
    return WAIT_ALL;
}

void *hooks_wrap(const char *name, void *real)
{
    static const struct hook UNKNOWN_VERSION = WATCH("", note_unknown_version);
    /* What it returns is private to NVIDIA, and the runtime checks where it lives. */
    if (strcmp(name, "cuGetExportTable") == 0)
        return real;
    if (strlen(name) < SHORTEST_NAME)
        return gate_stub(real, NULL, WAIT_ALL);
    /* Every driver hook. Where several features hook one function, they run from the top down. The
     * shim's safety rests on the VITAL ones, so a version of their functions that it does not know
     * ends deferral and the hand-off. */
    enum { VITAL = 2 };
    const struct settings *set = settings();
    const struct {
        const struct hook *rows;
        int wanted;
    } features[] = {
        {ENTRY_HOOKS, VITAL},
        {USAGE_HOOKS, usage_is_observed()},
        {STREAM_HOOKS, usage_is_observed()},
        {NAMED_CARD_HOOKS, set->level > LEVEL_DEFAULT || set->early || set->cards != CARDS_USED},
        {DEFERRAL_HOOKS, VITAL},
        {FLAG_HOOKS, set->sync != SYNC_APP || set->sync_named},
        {CONTEXT_HOOKS, VITAL},
        {RESOURCE_HOOKS, VITAL},
        {ADAPTIVE_HOOKS, sync_policy_in_use(set, SYNC_ADAPTIVE)},
        {COPY_HOOKS, sync_policy_in_use(set, SYNC_ADAPTIVE)},
        {STAGING_HOOKS, staging_is_wanted()},
        {KERNEL_HOOKS, kernels_are_wanted()},
        {FREE_HOST_HOOKS, set->pinned != PINNED_OFF},
        {PINNED_HOOKS, set->pinned != PINNED_OFF},
        {CARD_MEMORY_HOOKS, true},
        {LAUNCH_MEMORY_HOOKS, set->level == LEVEL_MAX},
    };
    /* From the innermost hook out, each gets a stub that leads to the one before. */
    void *next = real;
    const struct hook *outermost = NULL;
    for (size_t i = COUNT_OF(features); i-- > 0;) {
        if (!features[i].wanted)
            continue;
        bool named = false;
        bool hooked = false;
        for (const struct hook *row = features[i].rows; row->symbol; row++) {
            if (!same_function(name, row->symbol))
                continue;
            named = true;
            if (!row->any_version && (hooked || gate_real(driver_symbol(row->symbol)) != real))
                continue;
            next = outermost ? gate_stub(next, outermost, WAIT_INNER) : next;
            outermost = row;
            hooked = true;
        }
        if (named && !hooked && features[i].wanted == VITAL)
            return gate_stub(real, &UNKNOWN_VERSION, WAIT_ALL);
    }
    const struct hook *of_stream[] = {staging_is_wanted() ? streams_turn_hook(name, real) : NULL,
                                      usage_is_observed() ? streams_hook(name, real) : NULL};
    for (size_t i = 0; i < COUNT_OF(of_stream); i++) {
        next = of_stream[i] && outermost ? gate_stub(next, outermost, WAIT_INNER) : next;
        outermost = of_stream[i] ? of_stream[i] : outermost;
    }
    return gate_stub(next, outermost, wait_rule_for(name));
}
