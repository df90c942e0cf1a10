#include "contexts.h"

#include "cards.h"
#include "driver.h"
#include "gate.h"
#include "hooks.h"
#include "record.h"
#include "selection.h"
#include "threads.h"
#include "wait/policy.h"

#include <stdatomic.h>

static _Atomic(CUcontext) own[MAX_OWN_CONTEXTS];

static int64_t creation_begins(void)
{
    record_wait_begins();
    return now_ns();
}

static void creation_ends(CUdevice card, int64_t began, CUresult result)
{
    record_card(card, (struct card_record){now_ns() - began, false, (int)result});
    record_wait_ends();
}

static CUresult retain(CUcontext *context, CUdevice card)
{
    __typeof__(retain) *real = REAL(retain);
    const void *caller = __builtin_return_address(0);
    /* Not "device unavailable", which would send the runtime on to the next card. */
    if (selection_refuses(card, caller))
        return CUDA_ERROR_OUT_OF_MEMORY;
    cards_before_retain(card);
    policy_apply(card);
    int64_t began = creation_begins();
    CUresult result = real(context, card);
    creation_ends(card, began, result);
    if (result == CUDA_SUCCESS)
        cards_after_retain(card, *context, caller);
    return result;
}

/* The runtime's version, which also drops the caller's reference. */
static CUresult reset(CUdevice card)
{
    CUresult result = REAL(reset)(card);
    if (result == CUDA_SUCCESS)
        cards_after_reset(card, true);
    return result;
}

static CUresult reset_v2(CUdevice card)
{
    CUresult result = REAL(reset_v2)(card);
    if (result == CUDA_SUCCESS)
        cards_after_reset(card, false);
    return result;
}

static bool replace_own(CUcontext old, CUcontext new)
{
    for (size_t i = 0; i < MAX_OWN_CONTEXTS; i++) {
        CUcontext expected = old;
        if (atomic_compare_exchange_strong(&own[i], &expected, new))
            return true;
    }
    return false;
}

static CUresult created(CUresult result, const CUcontext *context, CUdevice card, int64_t began)
{
    creation_ends(card, began, result);
    if (result == CUDA_SUCCESS && !replace_own(NULL, *context))
        gate_note_bypass("the program made more than 64 contexts");
    return result;
}

static CUresult create(CUcontext *context, unsigned flags, CUdevice card)
{
    int64_t began = creation_begins();
    flags = policy_flags(card, flags);
    return created(REAL(create)(context, flags, card), context, card, began);
}

static CUresult create_v3(CUcontext *context, void *affinities, int count, unsigned flags,
                          CUdevice card)
{
    int64_t began = creation_begins();
    flags = policy_flags(card, flags);
    return created(REAL(create_v3)(context, affinities, count, flags, card), context, card, began);
}

static CUresult create_v4(CUcontext *context, void *parameters, unsigned flags, CUdevice card)
{
    int64_t began = creation_begins();
    flags = policy_flags(card, flags);
    return created(REAL(create_v4)(context, parameters, flags, card), context, card, began);
}

static CUresult destroy(CUcontext context)
{
    replace_own(context, NULL);
    return REAL(destroy)(context);
}

struct hook CONTEXT_HOOKS[] = {
    HOOK("cuDevicePrimaryCtxRetain", retain),
    HOOK("cuDevicePrimaryCtxReset", reset),
    HOOK("cuDevicePrimaryCtxReset_v2", reset_v2),
    HOOK("cuCtxCreate", create),
    HOOK("cuCtxCreate_v2", create),
    HOOK("cuCtxCreate_v3", create_v3),
    HOOK("cuCtxCreate_v4", create_v4),
    HOOK("cuCtxDestroy", destroy),
    HOOK("cuCtxDestroy_v2", destroy),
    HOOK("cuCtxDetach", destroy),
    {0},
};

size_t contexts_own(CUcontext out[MAX_OWN_CONTEXTS])
{
    size_t count = 0;
    for (size_t i = 0; i < MAX_OWN_CONTEXTS; i++) {
        out[count] = own[i];
        count += out[count] != NULL;
    }
    return count;
}

card_set contexts_active_cards(void)
{
    card_set cards = 0;
    int count = 0;
    driver.cuDeviceGetCount(&count);
    for (int card = 0; card < count; card++) {
        unsigned flags = 0;
        int active = 0;
        if (driver.cuDevicePrimaryCtxGetState(card, &flags, &active) == CUDA_SUCCESS && active)
            cards |= card_bit(card);
    }
    return cards;
}

struct reset_job {
    int card;
    CUresult result;
    bool threaded;
    pthread_t thread;
};

static void *reset_card(void *argument)
{
    struct reset_job *job = argument;
    job->result = driver.cuDevicePrimaryCtxReset(job->card);
    cards_after_reset(job->card, false);
    return NULL;
}

CUresult contexts_reset(card_set cards)
{
    struct reset_job jobs[MAX_CARDS] = {0};
    for (int card = 0; card < MAX_CARDS; card++) {
        struct reset_job *job = &jobs[card];
        job->card = card;
        if (cards & card_bit(card)) {
            job->threaded = thread_start(&job->thread, reset_card, job);
            if (!job->threaded)
                reset_card(job);
        }
    }
    CUresult result = CUDA_SUCCESS;
    for (int card = 0; card < MAX_CARDS; card++) {
        if (jobs[card].threaded)
            pthread_join(jobs[card].thread, NULL);
        if (result == CUDA_SUCCESS)
            result = jobs[card].result;
    }
    return result;
}
