#include "shim/memory/card_memory.h"

#include "common/batch/batch.h"
#include "common/batch/protocol.h"
#include "common/system/teardown.h"
#include "shim/core/driver.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/kernels/ahead.h"

#include <stdatomic.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 20 };

/* Gives what the server answers about the current card, or about all if there is none. */
static int64_t ask_batch(enum message_kind kind)
{
    CUdevice card = 0;
    struct message message = {.kind = kind};
    if (!batch_pid())
        return 0;
    message.card_id = driver.cuCtxGetDevice(&card) == CUDA_SUCCESS ? driver_card_id(card) : 0;
    return batch_request(&message, TIMEOUT_SECONDS * 1000 / 2) ? message.holdings.card_bytes : 0;
}

/* Waits only for the helpers that are there now: in a busy sweep there is always a newer one. */
static void await_helpers(void)
{
    int64_t began = now_ns();
    if (teardown_is_under_way(began))
        log_debug("waits for gpufast-helper to release its card memory");
    while (teardown_is_under_way(began) && now_ns() < began + TIMEOUT_SECONDS * 1000000000LL)
        usleep(1000);
}

/* A driver call is no cancellation point, and leaves errno alone. */
static int64_t make_room(enum message_kind question, bool awaits_helpers)
{
    KEEP_ERRNO();
    DISABLE_CANCELLATION();
    int64_t held = ask_batch(question);
    if (awaits_helpers)
        await_helpers();
    return held;
}

/* No hooked function has more arguments than this, and each is a word. */
static CUresult try_twice(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h,
                          void *i, void *j, void *k)
{
    __typeof__(try_twice) *real = NEXT(try_twice);
    CUresult result = real(a, b, c, d, e, f, g, h, i, j, k);
    if (result != CUDA_ERROR_OUT_OF_MEMORY)
        return result;
    ahead_give_up();
    make_room(MESSAGE_YIELD, true);
    return real(a, b, c, d, e, f, g, h, i, j, k) == CUDA_SUCCESS ? CUDA_SUCCESS : result;
}

/* A program sizes its work by the answer. What standbys hold counts as free, since they give way
 * to an allocation that needs it. It must have been theirs both before the real call and after. */
static CUresult get_info(size_t *free_bytes, size_t *total_bytes)
{
    static _Atomic bool asked;
    __typeof__(get_info) *real = NEXT(get_info);
    CUresult result = real(free_bytes, total_bytes);
    if (result != CUDA_SUCCESS || !free_bytes || !total_bytes)
        return result;
    const size_t MUCH = (size_t)2 << 30; /* with less in use, no helper holds much */
    bool awaits_helpers = !atomic_exchange(&asked, true) && *total_bytes - *free_bytes > MUCH;
    if (!awaits_helpers && !batch_pid())
        return result;
    int64_t before = make_room(MESSAGE_HELD, awaits_helpers);
    result = real(free_bytes, total_bytes);
    int64_t after = before && result == CUDA_SUCCESS ? make_room(MESSAGE_HELD, false) : 0;
    size_t held = (size_t)(before < after ? before : after);
    *free_bytes += held < *total_bytes - *free_bytes ? held : 0;
    return result;
}

#define RETRY(name) HOOK_ANY_VERSION(name, try_twice)

const struct hook CARD_MEMORY_HOOKS[] = {
    RETRY("cuMemAlloc"),
    RETRY("cuMemAllocPitch"),
    RETRY("cuMemAllocManaged"),
    RETRY("cuMemAllocAsync"),
    RETRY("cuMemAllocFromPoolAsync"),
    RETRY("cuMemCreate"),
    RETRY("cuMemHostAlloc"),
    RETRY("cuMemAllocHost"),
    RETRY("cuArrayCreate"),
    RETRY("cuArray3DCreate"),
    RETRY("cuMipmappedArrayCreate"),
    RETRY("cuCtxCreate"),
    RETRY("cuDevicePrimaryCtxRetain"),
    RETRY("cuCtxSetLimit"),
    RETRY("cuModuleLoad"),
    RETRY("cuModuleLoadData"),
    RETRY("cuModuleLoadDataEx"),
    RETRY("cuModuleLoadFatBinary"),
    RETRY("cuModuleGetFunction"),
    RETRY("cuModuleGetGlobal"),
    RETRY("cuLibraryLoadData"),
    RETRY("cuLibraryLoadFromFile"),
    RETRY("cuLibraryGetModule"),
    RETRY("cuLibraryGetKernel"),
    RETRY("cuLibraryGetGlobal"),
    RETRY("cuLibraryGetManaged"),
    RETRY("cuKernelGetFunction"),
    RETRY("cuFuncLoad"),
    RETRY("cuStreamCreate"),
    RETRY("cuStreamCreateWithPriority"),
    RETRY("cuEventCreate"),
    RETRY("cuMemMap"),
    RETRY("cuMemSetAccess"),
    RETRY("cuMemHostRegister"),
    RETRY("cuMemPoolCreate"),
    RETRY("cuGreenCtxCreate"),
    RETRY("cuGreenCtxStreamCreate"),
    RETRY("cuGraphInstantiate"),
    RETRY("cuGraphInstantiateWithFlags"),
    RETRY("cuGraphInstantiateWithParams"),
    RETRY("cuGraphUpload"),
    HOOK("cuMemGetInfo_v2", get_info),
    {0},
};

const struct hook LAUNCH_MEMORY_HOOKS[] = {RETRY("cuLaunchKernel"),
                                           RETRY("cuLaunchKernelEx"),
                                           RETRY("cuLaunchCooperativeKernel"),
                                           RETRY("cuGraphLaunch"),
                                           {0}};
