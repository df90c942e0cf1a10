#include "shim/memory/pinned.h"

#include "common/system/host.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/memory/huge_pages.h"
#include "shim/track/blocks.h"
#include "shim/track/record.h"

#include <sys/mman.h>
#include <unistd.h>

static struct {
    struct block_table served;
    _Atomic bool used;
} pinned;

bool pinned_is_used(void)
{
    return pinned.used;
}

/* Every card may use pinned memory, whichever is current. */
static enum cause why_cards_differ(void)
{
    for (int card = 0, count = driver_card_count(); card < count; card++) {
        if (driver_shares_host_memory(card))
            return CAUSE_INTEGRATED_MEMORY;
        if (!driver_attribute(card, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, 0))
            return CAUSE_CANNOT_REGISTER;
        if (!driver_attribute(card, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 0))
            return CAUSE_OTHER_ADDRESS;
    }
    return CAUSE_NONE;
}

/* Under confidential computing only the call itself tells, so one small page is tried before any
 * are filled. It stays registered, since cuMemHostUnregister would wait for running kernels. */
static CUresult try_one_page(void)
{
    static _Atomic bool works;
    if (works)
        return CUDA_SUCCESS;
    size_t size = (size_t)getpagesize();
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CUresult result =
        page == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : driver.register_host(page, size, 0);
    works = result == CUDA_SUCCESS;
    if (result != CUDA_SUCCESS && page != MAP_FAILED)
        munmap(page, size);
    return result;
}

static enum cause why_not_served(unsigned flags, CUresult *result)
{
    if (flags & ~(unsigned)(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP))
        return CAUSE_WRITE_COMBINED;
    if (driver_unseen_calls()) /* cuMemFreeHost might be among them */
        return driver_unseen_calls();
    if (symbols_named("cuMemFreeHost").count > 1)
        return CAUSE_OTHER_FREE_HOST;
    if (host_debugger_attached())
        return CAUSE_DEBUGGER;
    if (!driver.register_host || !driver.unregister_host)
        return CAUSE_NO_REGISTER_CALL;
    enum cause why_not = why_cards_differ();
    return why_not ? why_not : (*result = try_one_page()) ? CAUSE_REGISTER_FAILED : CAUSE_NONE;
}

/* Gives false if the driver's own call is to run. The two flags are the same bits in both calls. */
static bool serve(void **memory, size_t size, unsigned flags, CUresult *result)
{
    if (size < SMALLEST_SERVED || !memory || !driver_started_here())
        return false;
    KEEP_ERRNO();
    int64_t began = now_ns();
    void *pages = NULL;
    pinned.used = true; /* first, for a library that another thread is opening */
    enum cause why_not = why_not_served(flags, result);
    if (!why_not && !(why_not = huge_pages_map(size, &pages))) {
        *result = driver.register_host(pages, size, flags);
        bool listed = *result == CUDA_SUCCESS &&
                      blocks_add(&pinned.served, (struct block){(uintptr_t)pages, size, 0});
        if (!listed) {
            why_not = *result ? CAUSE_REGISTER_FAILED : CAUSE_MANY_ALLOCATIONS;
            if (*result == CUDA_SUCCESS)
                driver.unregister_host(pages);
            huge_pages_unmap(pages, size);
        }
    }
    record_outcome(MECHANISM_PINNED, !why_not, why_not ? why_not : CAUSE_HUGE_PAGES);
    /* In a stream capture the error is the driver's too, and a second call would get another. */
    if (why_not)
        return *result == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    *memory = pages;
    gains.pinning_ns += now_ns() - began;
    gains.pinned_bytes += size;
    return true;
}

static CUresult host_alloc(void **memory, size_t size, unsigned flags)
{
    __typeof__(host_alloc) *real = NEXT(host_alloc);
    CUresult result = CUDA_SUCCESS;
    return serve(memory, size, flags, &result) ? result : real(memory, size, flags);
}

static CUresult alloc_host(void **memory, size_t size)
{
    __typeof__(alloc_host) *real = NEXT(alloc_host);
    CUresult result = CUDA_SUCCESS;
    return serve(memory, size, 0, &result) ? result : real(memory, size);
}

/* cuMemHostUnregister waits for work in flight, as cuMemFreeHost does. */
static CUresult free_host(void *memory)
{
    struct block block = blocks_take(&pinned.served, (uintptr_t)memory);
    if (!block.start)
        return NEXT(free_host)(memory);
    CUresult result = driver.unregister_host(memory);
    if (result == CUDA_SUCCESS)
        huge_pages_unmap(memory, block.size);
    else
        blocks_add(&pinned.served, block);
    return result;
}

static bool is_served(uintptr_t address)
{
    return blocks_holding(&pinned.served, address).start;
}

static CUresult host_register(void *memory, size_t size, unsigned flags)
{
    CUresult result = NEXT(host_register)(memory, size, flags);
    return result == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED && is_served((uintptr_t)memory)
               ? CUDA_ERROR_INVALID_VALUE
               : result;
}

static CUresult host_unregister(void *memory)
{
    return is_served((uintptr_t)memory) ? CUDA_ERROR_INVALID_VALUE : NEXT(host_unregister)(memory);
}

/* The driver rounds its own mappings up to 2 MiB, and a registered one up to a small page. */
static void mend_attribute(CUpointer_attribute attribute, void *value, CUdeviceptr pointer)
{
    if (attribute == CU_POINTER_ATTRIBUTE_MAPPING_SIZE && is_served(pointer))
        *(size_t *)value = huge_pages_size(*(size_t *)value);
}

static CUresult get_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr pointer)
{
    CUresult result = NEXT(get_attribute)(value, attribute, pointer);
    if (result == CUDA_SUCCESS)
        mend_attribute(attribute, value, pointer);
    return result;
}

static CUresult get_attributes(unsigned count, CUpointer_attribute *attributes, void **values,
                               CUdeviceptr pointer)
{
    CUresult result = NEXT(get_attributes)(count, attributes, values, pointer);
    for (unsigned i = 0; i < count && result == CUDA_SUCCESS; i++)
        mend_attribute(attributes[i], values[i], pointer);
    return result;
}

/* A context takes its registrations with it. `which` is the context or its card. */
static CUresult end_context(uintptr_t which)
{
    CUresult result = NEXT(end_context)(which);
    for (size_t i = 0; result == CUDA_SUCCESS && i < pinned.served.used; i++) {
        unsigned type = 0;
        struct block block = blocks_row(&pinned.served, i);
        if (block.start &&
            driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, block.start) ==
                CUDA_ERROR_INVALID_VALUE &&
            blocks_take(&pinned.served, block.start).start)
            huge_pages_unmap((void *)block.start, block.size);
    }
    return result;
}

const struct hook PINNED_HOOKS[] = {
    HOOK("cuMemHostAlloc", host_alloc),
    HOOK("cuMemAllocHost_v2", alloc_host),
    HOOK("cuMemFreeHost", free_host),
    HOOK("cuMemHostRegister", host_register),
    HOOK("cuMemHostRegister_v2", host_register),
    HOOK("cuMemHostUnregister", host_unregister),
    HOOK("cuPointerGetAttribute", get_attribute),
    HOOK("cuPointerGetAttributes", get_attributes),
    HOOK_ANY_VERSION("cuDevicePrimaryCtxReset", end_context),
    HOOK_ANY_VERSION("cuDevicePrimaryCtxRelease", end_context),
    HOOK_ANY_VERSION("cuCtxDestroy", end_context),
    HOOK_ANY_VERSION("cuCtxDetach", end_context),
    {0},
};
