/* Usage: resources KIND. Ends while it holds one of the rarer things that the exit policy must see.
 */
#include <cuda.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                  \
    do {                                             \
        CUresult result = (call);                    \
        if (result)                                  \
            exit(printf("%s: %d\n", #call, result)); \
    } while (0)

enum { BYTES = 512 << 20 };
static const CUmemLocation HOST = {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};

static void never_done(CUstream stream)
{
    CUdeviceptr flag = 0;
    CHECK(cuMemAlloc(&flag, 4));
    CHECK(cuMemsetD32(flag, 0, 1));
    CHECK(cuStreamWaitValue32(stream, flag, 1, CU_STREAM_WAIT_VALUE_EQ));
}

static void busy_green_context(void)
{
    CUdevResource processors = {0};
    CUdevResourceDesc description = NULL;
    CUgreenCtx green = NULL;
    CUstream stream = NULL;
    CHECK(cuDeviceGetDevResource(0, &processors, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(cuDevResourceGenerateDesc(&description, &processors, 1));
    CHECK(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0));
    never_done(stream);
}

static void host_pool(void)
{
    CUmemoryPool pool = NULL;
    CUdeviceptr memory = 0;
    CHECK(cuMemPoolCreate(
        &pool, &(CUmemPoolProps){.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = HOST}));
    CHECK(cuMemAllocFromPoolAsync(&memory, BYTES, pool, NULL));
    CHECK(cuCtxSynchronize());
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    CUcontext context = NULL;
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr memory = 0;
    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuMemAlloc(&memory, BYTES));
    if (strcmp(kind, "host-memory") == 0)
        CHECK(cuMemCreate(
            &handle, BYTES,
            &(CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = HOST}, 0));
    else if (strcmp(kind, "host-pool") == 0)
        host_pool();
    else if (strcmp(kind, "green") == 0)
        busy_green_context();
    else
        CHECK(cuMemGetHandleForAddressRange(&(int){0}, memory, BYTES,
                                            CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0));
    return 0;
}
