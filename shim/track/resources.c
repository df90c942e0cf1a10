#include "shim/track/resources.h"

#include "shim/core/driver.h"
#include "shim/core/state/lock.h"

#include <search.h>
#include <stdlib.h>

/* A pinned or managed allocation. */
struct block {
    uintptr_t address;
    size_t pinned_bytes;
};

static void *blocks;
static _Atomic size_t pinned_bytes;
static _Atomic size_t block_count;
static _Atomic bool untracked_host_memory;
static _Atomic bool host_pools;
static _Atomic bool shared;
static _Atomic bool non_blocking_streams;

static int by_address(const void *one, const void *other)
{
    uintptr_t a = ((const struct block *)one)->address;
    uintptr_t b = ((const struct block *)other)->address;
    return (a > b) - (a < b);
}

/* Gives the block's record, or NULL. The caller has LOCK_HEAP. */
static struct block *take(uintptr_t address)
{
    struct block key = {.address = address};
    struct block **node = tfind(&key, &blocks, by_address);
    struct block *block = node ? *node : NULL;
    if (block) {
        tdelete(&key, &blocks, by_address);
        pinned_bytes -= block->pinned_bytes;
        block_count--;
    }
    return block;
}

static void remember(uintptr_t address, size_t pinned)
{
    lock_take(LOCK_HEAP);
    free(take(address)); /* a reset frees without a word */
    struct block *block = malloc(sizeof *block);
    if (block)
        *block = (struct block){address, pinned};
    if (block && tsearch(block, &blocks, by_address)) {
        block_count++;
    } else {
        untracked_host_memory = true;
        free(block);
    }
    pinned_bytes += pinned;
    lock_release(LOCK_HEAP);
}

static CUresult note_pinned(CUresult result, void *const *memory, size_t size)
{
    if (result == CUDA_SUCCESS)
        remember((uintptr_t)*memory, size);
    return result;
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
    if (result == CUDA_SUCCESS)
        remember(*memory, 0);
    return result;
}

/* The record goes before the real free, after which another thread could get the same address. */
static CUresult release(uintptr_t address)
{
    __typeof__(release) *real = NEXT(release);
    if (!block_count || !driver_started_here())
        return real(address);
    lock_take(LOCK_HEAP);
    struct block *block = take(address);
    struct block taken = block ? *block : (struct block){0};
    free(block);
    lock_release(LOCK_HEAP);
    CUresult result = real(address);
    if (result != CUDA_SUCCESS && taken.address)
        remember(address, taken.pinned_bytes);
    return result;
}

static CUresult create_memory(CUmemGenericAllocationHandle *handle, size_t size,
                              const CUmemAllocationProp *properties, unsigned long long flags)
{
    CUresult result = NEXT(create_memory)(handle, size, properties, flags);
    if (result == CUDA_SUCCESS && properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
        /* For good: the memory stays while it is mapped, whatever becomes of the handle. */
        untracked_host_memory = true;
        pinned_bytes += size;
    }
    return result;
}

static void note_pool_at(const CUmemLocation *location)
{
    if (location && location->type != CU_MEM_LOCATION_TYPE_DEVICE)
        untracked_host_memory = host_pools = true;
}

static void note_new_pool(const uintptr_t *arguments)
{
    note_pool_at(arguments[1] ? &((const CUmemPoolProps *)arguments[1])->location : NULL);
}

static void note_existing_pool(const uintptr_t *arguments)
{
    note_pool_at((const CUmemLocation *)arguments[1]);
}

/* cuCtxRecordEvent covers a green context's streams, and the default stream does not. */
static void note_green_context(const uintptr_t *arguments)
{
    (void)arguments;
    non_blocking_streams = true;
}

/* A __managed__ variable comes with its module, and shows only when its address is asked for. */
static CUresult get_global(CUdeviceptr *memory, size_t *size, void *module, const char *name)
{
    CUresult result = NEXT(get_global)(memory, size, module, name);
    unsigned managed = 0;
    if (result == CUDA_SUCCESS && memory)
        driver.cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, *memory);
    if (managed)
        untracked_host_memory = true;
    return result;
}

static void note_shared(const uintptr_t *arguments)
{
    (void)arguments;
    shared = true;
}

static void note_host_memory(const uintptr_t *arguments)
{
    (void)arguments;
    untracked_host_memory = true;
}

static CUresult note_stream(CUresult result, unsigned flags)
{
    if (flags & CU_STREAM_NON_BLOCKING)
        non_blocking_streams = true;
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
    HOOK("cuMemFreeHost", release),
    HOOK("cuMemHostUnregister", release),
    HOOK("cuMemFree_v2", release),
    HOOK("cuModuleGetGlobal_v2", get_global),
    HOOK("cuStreamCreate", create_stream),
    HOOK("cuStreamCreateWithPriority", create_priority_stream),
    WATCH("cuLibraryGetManaged", note_host_memory),
    HOOK("cuMemCreate", create_memory),
    WATCH("cuMemPoolCreate", note_new_pool),
    WATCH("cuMemGetDefaultMemPool", note_existing_pool),
    WATCH("cuMemGetMemPool", note_existing_pool),
    WATCH("cuGreenCtxCreate", note_green_context),
    WATCH("cuMemGetHandleForAddressRange", note_shared), /* a dma-buf */
    WATCH("cuImportExternalMemory", note_shared),
    WATCH("cuImportExternalSemaphore", note_shared),
    WATCH("cuGraphicsMapResources", note_shared),
    WATCH("cuGraphicsEGLRegisterImage", note_shared), /* needs no mapping */
    WATCH("cuIpcGetMemHandle", note_shared),
    WATCH("cuIpcGetEventHandle", note_shared),
    WATCH("cuIpcOpenMemHandle", note_shared),
    WATCH("cuIpcOpenEventHandle", note_shared),
    WATCH("cuMemExportToShareableHandle", note_shared),
    WATCH("cuMemImportFromShareableHandle", note_shared),
    WATCH("cuMemPoolExportToShareableHandle", note_shared),
    WATCH("cuMemPoolImportFromShareableHandle", note_shared),
    {0},
};

struct resources resources_now(void)
{
    return (struct resources){host_pools ? SIZE_MAX : pinned_bytes,
                              block_count || untracked_host_memory, shared, non_blocking_streams};
}
