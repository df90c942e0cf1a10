/* Under `adaptive`, a copy that is sure to wait for its stream does that waiting here first. One
 * that may return at once must not: a kernel could be waiting for what the host does next. */
#include "shim/core/driver.h"
#include "shim/core/hook.h"
#include "shim/wait/wait.h"

/* Up to this size a copy to the card goes into the queue, and returns. */
enum { QUEUED_COPY_BYTES = 64 << 10 };

enum place { PAGEABLE, PINNED, CARD };

static enum place place_of(uintptr_t address)
{
    unsigned type = 0;
    if (driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) !=
        CUDA_SUCCESS)
        return PAGEABLE;
    return type == CU_MEMORYTYPE_HOST ? PINNED : CARD;
}

/* An asynchronous copy has a stream, and blocks only on its way from a card to pageable memory. */
static void await_copy(const uintptr_t *arguments, enum place to, enum place from, size_t size)
{
    unsigned position = hooked_call.row->argument;
    CUstream stream = hook_stream(position ? (CUstream)hook_argument(arguments, position) : NULL);
    bool to_host = from == CARD && (position ? to == PAGEABLE : to != CARD);
    bool to_card = to == CARD && from != CARD && !position && size > QUEUED_COPY_BYTES;
    if (size && (to_host || to_card))
        adaptive_await_stream(stream);
}

static void copy_to_host(const uintptr_t *arguments)
{
    await_copy(arguments, place_of(arguments[0]), CARD, arguments[2]);
}

static void copy_from_array(const uintptr_t *arguments)
{
    await_copy(arguments, place_of(arguments[0]), CARD, arguments[3]);
}

static void copy_to_card(const uintptr_t *arguments)
{
    if (arguments[2] > QUEUED_COPY_BYTES)
        await_copy(arguments, CARD, place_of(arguments[1]), arguments[2]);
}

static void copy_anywhere(const uintptr_t *arguments)
{
    await_copy(arguments, place_of(arguments[0]), place_of(arguments[1]), arguments[2]);
}

static enum place place_in(CUmemorytype type, const void *host, CUdeviceptr unified)
{
    return type == CU_MEMORYTYPE_HOST      ? place_of((uintptr_t)host)
           : type == CU_MEMORYTYPE_UNIFIED ? place_of(unified)
                                           : CARD;
}

#define DESTINATION(copy) place_in((copy)->dstMemoryType, (copy)->dstHost, (copy)->dstDevice)
#define SOURCE(copy) place_in((copy)->srcMemoryType, (copy)->srcHost, (copy)->srcDevice)

static void copy_2d(const uintptr_t *arguments)
{
    const CUDA_MEMCPY2D *copy = (const CUDA_MEMCPY2D *)arguments[0];
    if (copy)
        await_copy(arguments, DESTINATION(copy), SOURCE(copy), copy->WidthInBytes * copy->Height);
}

static void copy_3d(const uintptr_t *arguments)
{
    const CUDA_MEMCPY3D *copy = (const CUDA_MEMCPY3D *)arguments[0];
    if (copy)
        await_copy(arguments, DESTINATION(copy), SOURCE(copy),
                   copy->WidthInBytes * copy->Height * copy->Depth);
}

const struct hook COPY_HOOKS[] = {
    WATCH_VARIANTS("cuMemcpy", "_ptds", copy_anywhere, 0),
    WATCH_VARIANTS("cuMemcpyDtoH_v2", "_ptds", copy_to_host, 0),
    WATCH_VARIANTS("cuMemcpyAtoH_v2", "_ptds", copy_from_array, 0),
    WATCH_VARIANTS("cuMemcpyHtoD_v2", "_ptds", copy_to_card, 0),
    WATCH_VARIANTS("cuMemcpy2D_v2", "_ptds", copy_2d, 0),
    WATCH_VARIANTS("cuMemcpy2DUnaligned_v2", "_ptds", copy_2d, 0),
    WATCH_VARIANTS("cuMemcpy3D_v2", "_ptds", copy_3d, 0),
    WATCH_VARIANTS("cuMemcpyAsync", "_ptsz", copy_anywhere, 3),
    WATCH_VARIANTS("cuMemcpyDtoHAsync_v2", "_ptsz", copy_to_host, 3),
    WATCH_VARIANTS("cuMemcpy2DAsync_v2", "_ptsz", copy_2d, 1),
    WATCH_VARIANTS("cuMemcpy3DAsync_v2", "_ptsz", copy_3d, 1),
    {0},
};
