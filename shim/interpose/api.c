/* The functions of gpufast.h. */

#pragma GCC visibility push(default)
#include <gpufast.h>
#pragma GCC visibility pop

#include "common/settings/settings.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/core/state/timing.h"
#include "shim/exit/exit.h"
#include "shim/lifecycle/process.h"
#include "shim/start/early.h"
#include "shim/track/contexts.h"

const char *gpufast_version(void)
{
    return GPUFAST_VERSION;
}

static CUresult start_driver(int *card_count)
{
    early_renew_driver();
    if (!driver_open(DRIVER_SONAME, 0))
        return CUDA_ERROR_NO_DEVICE;
    CUresult result = process_init_driver(driver.cuInit, 0);
    return result == CUDA_SUCCESS ? driver.cuDeviceGetCount(card_count) : result;
}

int gpufast_set_flags(int card, unsigned flags)
{
    int card_count = 0;
    CUresult result = start_driver(&card_count);
    if (result != CUDA_SUCCESS)
        return (int)result;
    if (flags > 0xffU || __builtin_popcount(flags & CU_CTX_SCHED_MASK) > 1)
        return CUDA_ERROR_INVALID_VALUE;
    flags = sync_context_flags(settings(), card, flags & ~(unsigned)CU_CTX_MAP_HOST);
    return cards_keep_flags(card, flags) ? 0 : (int)driver.cuDevicePrimaryCtxSetFlags(card, flags);
}

int gpufast_create_contexts(const int *cards, int count)
{
    int card_count = 0;
    CUresult result = start_driver(&card_count);
    if (!cards)
        count = card_count;
    for (int i = 0; cards && i < count && result == CUDA_SUCCESS; i++)
        if (cards[i] < 0 || cards[i] >= card_count)
            result = CUDA_ERROR_INVALID_DEVICE;
    for (int i = 0; i < count && result == CUDA_SUCCESS; i++) {
        int card = cards ? cards[i] : i;
        CUcontext context = NULL;
        /* Where no gate would protect a context under way, it is made here and now. */
        if (!driver_started_here() || cards_why_not(card) || !cards_start(card, NULL)) {
            driver_apply_sync_policy(card);
            result = driver.cuDevicePrimaryCtxRetain(&context, card);
        }
    }
    return (int)result;
}

int gpufast_wait(void)
{
    cards_wait_all("gpufast_wait");
    for (int card = 0; card < MAX_CARDS; card++)
        if (timing_context_error(card))
            return timing_context_error(card);
    return 0;
}

int gpufast_release_contexts(void)
{
    int card_count = 0;
    CUresult result = start_driver(&card_count);
    cards_wait_all("gpufast_release_contexts");
    return (int)(result == CUDA_SUCCESS ? reset_cards(contexts_active_cards()) : result);
}
