#include "shim/track/resources.h"

#include "shim/core/driver.h"
#include "shim/track/blocks.h"

enum kind { ON_CARD, MANAGED, PINNED, KIND_COUNT };

/* A smaller allocation is only added up, and so is any that the table has no room for. */
#define LARGE ((size_t)1 << 20)

static struct {
    struct block_table large;
    _Atomic size_t small_pinned_bytes;
    fact arrays;
    fact host_pools;
    fact non_blocking_streams;
    _Atomic size_t unlisted_bytes[KIND_COUNT];
    _Atomic size_t small_pinned_count;
    fact untracked_host_memory;
    fact shared;
} held;

static CUresult remember(CUresult result, uintptr_t start, size_t size, enum kind kind)
{
    if (result != CUDA_SUCCESS || !start)
        return result;
    if (size < LARGE && kind == PINNED) {
        held.small_pinned_count++;
        held.small_pinned_bytes += size;
        return result;
    }
    if (size >= LARGE)
        blocks_take(&held.large, start); /* a reset frees without a word */
    if (size < LARGE || !blocks_add(&held.large, (struct block){start, size, kind}))
        held.unlisted_bytes[kind] += size;
    return result;
}

static CUresult note_pinned(CUresult result, void *const *memory, size_t size)
{
    return remember(result, result ? 0 : (uintptr_t)*memory, size, PINNED);
}

static CUresult alloc_host(void **memory, size_t size)
{
    return note_pinned(NEXT(alloc_host)(memory, size), memory, size);
}

static CUresult host_alloc(void **memory, size_t size, unsigned flags)
{
    return note_pinned(NEXT(host_alloc)(memory, size, flags), memory, size);
}

static CUresult host_register(void *memory, size_t size, unsigned flags)
{
    return note_pinned(NEXT(host_register)(memory, size, flags), &memory, size);
}

static CUresult alloc_managed(CUdeviceptr *memory, size_t size, unsigned flags)
{
    CUresult result = NEXT(alloc_managed)(memory, size, flags);
    return remember(result, result ? 0 : *memory, size, MANAGED);
}

static CUresult alloc(CUdeviceptr *memory, size_t size)
{
    CUresult result = NEXT(alloc)(memory, size);
    return remember(result, result ? 0 : *memory, size, ON_CARD);
}

static CUresult alloc_pitch(CUdeviceptr *memory, size_t *pitch, size_t width, size_t height,
                            unsigned element)
{
    CUresult result = NEXT(alloc_pitch)(memory, pitch, width, height, element);
    return result ? result : remember(result, *memory, *pitch * height, ON_CARD);
}

/* The record goes before the real free, after which another thread could get the same address. */
static CUresult release(uintptr_t start, bool pinned)
{
    CUresult (*real)(uintptr_t) = (CUresult(*)(uintptr_t))hooked_call.next;
    struct block block = blocks_take(&held.large, start);
    CUresult result = real(start);
    if (result != CUDA_SUCCESS)
        remember(CUDA_SUCCESS, block.start, block.size, (enum kind)block.kind);
    else if (pinned && start && !block.start && held.small_pinned_count)
        held.small_pinned_count--;
    return result;
}

static CUresult release_pinned(uintptr_t start)
{
    return release(start, true);
}

static CUresult release_on_card(uintptr_t start)
{
    return release(start, false);
}

/* A pool may keep what is freed. */
static void note_from_pool(const uintptr_t *arguments)
{
    held.unlisted_bytes[ON_CARD] += arguments[1];
}

static CUresult create_memory(CUmemGenericAllocationHandle *handle, size_t size,
                              const CUmemAllocationProp *properties, unsigned long long flags)
{
    CUresult result = NEXT(create_memory)(handle, size, properties, flags);
    if (result != CUDA_SUCCESS)
        return result;
    /* For good: the memory stays while it is mapped, whatever becomes of the handle. */
    bool on_card = properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE;
    held.unlisted_bytes[on_card ? ON_CARD : PINNED] += size;
    return result;
}

static void note_pool_at(const CUmemLocation *location)
{
    if (location && location->type != CU_MEM_LOCATION_TYPE_DEVICE)
        held.untracked_host_memory = held.host_pools = true;
}

static void note_new_pool(const uintptr_t *arguments)
{
    note_pool_at(arguments[1] ? &((const CUmemPoolProps *)arguments[1])->location : NULL);
}

static void note_existing_pool(const uintptr_t *arguments)
{
    note_pool_at((const CUmemLocation *)arguments[1]);
}

/* A __managed__ variable comes with its module, and shows only when its address is asked for. */
static CUresult get_global(CUdeviceptr *memory, size_t *size, void *module, const char *name)
{
    CUresult result = NEXT(get_global)(memory, size, module, name);
    unsigned managed = 0;
    if (result == CUDA_SUCCESS && memory)
        driver.cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, *memory);
    if (managed)
        held.untracked_host_memory = true;
    return result;
}

static CUresult note_stream(CUresult result, unsigned flags)
{
    if (flags & CU_STREAM_NON_BLOCKING)
        held.non_blocking_streams = true;
    return result;
}

static CUresult create_stream(CUstream *stream, unsigned flags)
{
    return note_stream(NEXT(create_stream)(stream, flags), flags);
}

static CUresult create_priority_stream(CUstream *stream, unsigned flags, int priority)
{
    return note_stream(NEXT(create_priority_stream)(stream, flags, priority), flags);
}

const struct hook RESOURCE_HOOKS[] = {
    HOOK("cuMemAllocHost_v2", alloc_host),
    HOOK("cuMemHostAlloc", host_alloc),
    HOOK("cuMemHostRegister", host_register),
    HOOK("cuMemHostRegister_v2", host_register),
    HOOK("cuMemAllocManaged", alloc_managed),
    HOOK("cuMemAlloc_v2", alloc),
    HOOK("cuMemAllocPitch_v2", alloc_pitch),
    HOOK("cuMemFreeHost", release_pinned),
    HOOK("cuMemHostUnregister", release_pinned),
    HOOK("cuMemFree_v2", release_on_card),
    WATCH("cuMemAllocAsync", note_from_pool),
    WATCH("cuMemAllocFromPoolAsync", note_from_pool),
    SET("cuArrayCreate", held.arrays),
    SET("cuArray3DCreate", held.arrays),
    SET("cuMipmappedArrayCreate", held.arrays),
    SET("cuGraphAddMemAllocNode", held.arrays),
    HOOK("cuModuleGetGlobal_v2", get_global),
    HOOK("cuStreamCreate", create_stream),
    HOOK("cuStreamCreateWithPriority", create_priority_stream),
    SET("cuLibraryGetManaged", held.untracked_host_memory),
    HOOK("cuMemCreate", create_memory),
    WATCH("cuMemPoolCreate", note_new_pool),
    WATCH("cuMemGetDefaultMemPool", note_existing_pool),
    WATCH("cuMemGetMemPool", note_existing_pool),
    /* cuCtxRecordEvent covers a green context's streams, and the default stream does not. */
    SET("cuGreenCtxCreate", held.non_blocking_streams),
    SET("cuMemGetHandleForAddressRange", held.shared), /* a dma-buf */
    SET("cuImportExternalMemory", held.shared),
    SET("cuImportExternalSemaphore", held.shared),
    SET("cuGraphicsMapResources", held.shared),
    SET("cuGraphicsEGLRegisterImage", held.shared), /* needs no mapping */
    SET("cuIpcGetMemHandle", held.shared),
    SET("cuIpcGetEventHandle", held.shared),
    SET("cuIpcOpenMemHandle", held.shared),
    SET("cuIpcOpenEventHandle", held.shared),
    SET("cuMemExportToShareableHandle", held.shared),
    SET("cuMemImportFromShareableHandle", held.shared),
    SET("cuMemPoolExportToShareableHandle", held.shared),
    SET("cuMemPoolImportFromShareableHandle", held.shared),
    {0},
};

struct resources resources_now(void)
{
    size_t bytes[KIND_COUNT];
    for (int kind = 0; kind < KIND_COUNT; kind++)
        bytes[kind] = held.unlisted_bytes[kind];
    for (size_t i = 0; i < held.large.used; i++) {
        struct block block = blocks_row(&held.large, i);
        bytes[block.kind] += block.size;
    }
    bytes[PINNED] += MIN(held.small_pinned_bytes, held.small_pinned_count * LARGE);
    return (struct resources){held.arrays ? SIZE_MAX : bytes[ON_CARD] + bytes[MANAGED],
                              held.host_pools ? SIZE_MAX : bytes[PINNED],
                              bytes[PINNED] || bytes[MANAGED] || held.untracked_host_memory,
                              held.shared};
}

bool resources_non_blocking_streams(void)
{
    return held.non_blocking_streams;
}
