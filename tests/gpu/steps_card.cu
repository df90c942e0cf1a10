// The kernels, and steps that only a real runtime can take: each is another first use of a context.
#include "steps.h"

#include <cstdlib>
#include <ctime>

__device__ int symbol = 5;
__managed__ int managed_variable = 6;

static __device__ unsigned long long card_time_ns()
{
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void work(int *counter, unsigned microseconds)
{
    const unsigned long long end = card_time_ns() + microseconds * 1000ULL;
    while (card_time_ns() < end)
        continue;
    if (counter)
        ++*counter;
}

__global__ void greet()
{
    printf("from the card\n");
}

__global__ void fault()
{
    __trap();
}

int kernel_launch(int *counter, unsigned microseconds, cudaStream_t stream)
{
    void *arguments[] = {&counter, &microseconds};
    return cudaLaunchKernel((const void *)work, 1, 1, arguments, 0, stream);
}

#define CALL_STEP(name, declarations, call, result) \
    STEP(name)                                      \
    {                                               \
        declarations;                               \
        CHECK(call);                                \
        return (long)(result);                      \
    }

// clang-format off
CALL_STEP(print, (greet<<<1, 1>>>()), cudaGetLastError(), 0)
CALL_STEP(crash, (fault<<<1, 1>>>()), cudaGetLastError(), 0)
CALL_STEP(read_symbol, int value = 0, cudaMemcpyFromSymbol(&value, (const void *)&symbol, sizeof value), value)
CALL_STEP(attributes, cudaFuncAttributes out, cudaFuncGetAttributes(&out, (const void *)work), out.maxThreadsPerBlock)
CALL_STEP(occupancy, int blocks = 0, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, work, 128, 0), blocks)
CALL_STEP(get_limit, size_t limit = 0, cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize), limit)
CALL_STEP(set_limit, , cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20), 0)
CALL_STEP(cache, , cudaDeviceSetCacheConfig(cudaFuncCachePreferL1), 0)
CALL_STEP(priorities, int low = 0; int high = 0, cudaDeviceGetStreamPriorityRange(&low, &high), high)
CALL_STEP(pool, void *memory = nullptr, cudaMallocAsync(&memory, 64, nullptr), 0)
CALL_STEP(pitch, void *memory = nullptr; size_t width = 0, cudaMallocPitch(&memory, &width, 100, 9), width)
CALL_STEP(array, cudaArray_t out; auto format = cudaCreateChannelDesc<int>(), cudaMallocArray(&out, &format, 8, 8), 0)
CALL_STEP(pin_own, , cudaHostRegister(aligned_alloc(4096, 4096), 4096, 0), 0)
CALL_STEP(pointer, cudaPointerAttributes out, cudaPointerGetAttributes(&out, &number), out.type)
CALL_STEP(graph, cudaGraph_t out, cudaGraphCreate(&out, 0), 0)
CALL_STEP(query, , cudaStreamQuery(nullptr), 0)
CALL_STEP(free_nothing, , cudaFree(nullptr), 0)
CALL_STEP(peer, int can = -1, cudaDeviceCanAccessPeer(&can, 0, 0), can)
CALL_STEP(init_device, , cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid), 0)
// clang-format on

STEP(read_managed)
{
    return managed_variable;
}

static long free_mebibytes()
{
    size_t left = 0;
    size_t total = 0;
    CHECK(cudaMemGetInfo(&left, &total));
    return (long)(left >> 20);
}

// Runs a command, and gives the milliseconds from its end until this process can have its memory.
STEP(await_memory)
{
    long before = free_mebibytes();
    CHECK(system(text));
    timespec start;
    timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    while (free_mebibytes() < before - 16)
        continue;
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000;
}

extern "C" const struct step CARD_STEPS[] = {
    {"print", print},
    {"crash", crash},
    {"symbol", read_symbol},
    {"attributes", attributes},
    {"occupancy", occupancy},
    {"limit", get_limit},
    {"set-limit", set_limit},
    {"cache", cache},
    {"priorities", priorities},
    {"pool", pool},
    {"pitch", pitch},
    {"array", array},
    {"register", pin_own},
    {"pointer", pointer},
    {"graph", graph},
    {"query", query},
    {"free", free_nothing},
    {"peer", peer},
    {"init-device", init_device},
    {"managed-variable", read_managed},
    {"await", await_memory},
    {},
};
