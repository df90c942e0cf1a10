#include "shim/memory/room.h"

#include "common/batch/protocol.h"
#include "common/system/teardown.h"
#include "shim/core/state/log.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 20 };

/* Waits only for the helpers that are there now: in a busy sweep there is always a newer one. */
static void make_room(bool awaits_helpers)
{
    int saved_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (batch_request(MESSAGE_YIELD, 0))
        log_debug("the batch's standbys have stepped aside");
    int64_t began = now_ns();
    if (awaits_helpers && teardown_is_under_way(began))
        log_debug("waits for gpufast-helper to release its card memory");
    while (awaits_helpers && teardown_is_under_way(began) &&
           now_ns() < began + PATIENCE_SECONDS * 1000000000LL)
        usleep(1000);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* No hooked function has more arguments than this, and each is a word. */
static CUresult try_twice(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h,
                          void *i, void *j, void *k)
{
    __typeof__(try_twice) *real = NEXT(try_twice);
    CUresult result = real(a, b, c, d, e, f, g, h, i, j, k);
    if (result != CUDA_ERROR_OUT_OF_MEMORY)
        return result;
    make_room(true);
    return real(a, b, c, d, e, f, g, h, i, j, k) == CUDA_SUCCESS ? CUDA_SUCCESS : result;
}

/* A program sizes its work by the first answer. Little in use means that no helper holds much. */
static CUresult get_info(size_t *free_bytes, size_t *total_bytes)
{
    static _Atomic bool asked;
    __typeof__(get_info) *real = NEXT(get_info);
    CUresult result = real(free_bytes, total_bytes);
    if (result != CUDA_SUCCESS || !free_bytes || !total_bytes || atomic_exchange(&asked, true))
        return result;
    make_room(*total_bytes - *free_bytes > (size_t)2 << 30);
    return real(free_bytes, total_bytes);
}

#define RETRY(name) HOOK_ANY_VERSION(name, try_twice)

const struct hook ROOM_HOOKS[] = {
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
    RETRY("cuLibraryGetModule"),
    HOOK("cuMemGetInfo_v2", get_info),
    {0},
};

const struct hook LAUNCH_ROOM_HOOKS[] = {
    RETRY("cuLaunchKernel"), RETRY("cuLaunchKernelEx"), RETRY("cuGraphLaunch"), {0}};
