#include "shim/start/deferral.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/log.h"
#include "shim/track/record.h"

#include <dlfcn.h>

enum { FIRST_EAGER_RUNTIME = 12000, FIRST_WIDE_FLAGS = 12010 };

struct attempt {
    int card;
    CUcontext context;
    const void *refused; /* the call site of the refused Retain */
};

static THREAD_LOCAL struct attempt *attempt;

bool deferral_under_way(void)
{
    return attempt != NULL;
}

static bool skip(enum cause reason)
{
    record_outcome(MECHANISM_DEFER, false, reason);
    return false;
}

static bool refuses(int card, const void *caller)
{
    if (!attempt || card != attempt->card || !driver_started_here() || cards_is_done(card))
        return false;
    enum cause why_not = cards_why_not(card);
    if (why_not)
        return skip(why_not);
    if (object_named("libcupti").path)
        return skip(CAUSE_CUPTI);
    CUdevice current = -1;
    if (driver.cuCtxGetDevice(&current) != CUDA_SUCCESS || current != card ||
        driver.cuCtxGetCurrent(&attempt->context) != CUDA_SUCCESS)
        return skip(CAUSE_UNKNOWN_RUNTIME);
    attempt->refused = caller;
    return true;
}

static CUresult retain(CUcontext *context, CUdevice card)
{
    struct hooked_call call = hooked_call;
    /* Not "device unavailable", which would send the runtime on to the next card. */
    if (refuses(card, call.caller))
        return CUDA_ERROR_OUT_OF_MEMORY;
    cards_before_retain(card);
    return ((__typeof__(retain) *)call.next)(context, card);
}

const struct hook DEFERRAL_HOOKS[] = {HOOK("cuDevicePrimaryCtxRetain", retain), {0}};

static bool may_defer(const union runtime *runtime)
{
    if (!settings()->enabled || settings()->defer == DEFER_OFF || attempt)
        return false;
    for (int i = 0; i < RUNTIME_FUNCTIONS; i++)
        if (!runtime->functions[i])
            return skip(CAUSE_RUNTIME_LACKS_FUNCTION);
    /* Clearing the refusal's error would clear this one too. */
    if (runtime->peek_at_last_error() != 0)
        return skip(CAUSE_ERROR_PENDING);
    CUcontext current = NULL;
    if (driver_started_here() && driver.cuCtxGetCurrent(&current) == CUDA_SUCCESS && current &&
        !cards_is_primary(current))
        return skip(CAUSE_UNKNOWN_CONTEXT);
    return true;
}

static int select_card(const union runtime *runtime, int card)
{
    struct attempt this = {.card = card};
    attempt = &this;
    int result = runtime->set_device(card);
    attempt = NULL;
    if (!this.refused)
        return result;

    runtime->get_last_error();
    cards_note_primary(card, this.context);
    if (!cards_start(card, this.refused))
        return runtime->set_device(card);
    driver.cuCtxSetCurrent(this.context);
    record_outcome(MECHANISM_DEFER, true, CAUSE_DEFERRED);
    log_debug("cudaSetDevice(%d) deferred", card);
    return 0;
}

int deferral_set_device(const union runtime *runtime, int card)
{
    return may_defer(runtime) ? select_card(runtime, card) : runtime->set_device(card);
}

/* Whether the real call is sure to accept these flags, and to make a context for them. */
static bool flags_are_plain(const union runtime *runtime, unsigned flags)
{
    int version = 0;
    int driver_version = 0;
    if (runtime->get_version(&version) != 0 || version < FIRST_EAGER_RUNTIME)
        return false;
    bool wide = version >= FIRST_WIDE_FLAGS && driver_open(DRIVER_SONAME, RTLD_NOLOAD) &&
                driver.cuDriverGetVersion(&driver_version) == CUDA_SUCCESS &&
                driver_version >= FIRST_WIDE_FLAGS;
    return flags <= (wide ? 0xffU : 0x1fU) && __builtin_popcount(flags & CU_CTX_SCHED_MASK) <= 1;
}

int deferral_set_flags(const union runtime *runtime, unsigned flags)
{
    int card = 0;
    if (!may_defer(runtime) || !flags_are_plain(runtime, flags) ||
        runtime->get_device(&card) != 0 || !driver_started_here())
        return runtime->set_device_flags(flags);
    /* With no card selected, the real call tries each in turn: only a card that is sure to
     * accept may be selected in its place. */
    if (!cards_is_done(card) && !cards_why_not(card)) {
        int result = select_card(runtime, card);
        /* The driver's SetFlags blocks during a Retain, and takes CU_CTX_MAP_HOST as given. */
        if (result != 0 || cards_keep_flags(card, flags & ~(unsigned)CU_CTX_MAP_HOST))
            return result;
    }
    return runtime->set_device_flags(flags);
}
