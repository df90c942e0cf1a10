/* Prints all that a program can find out about large pinned memory, to compare with and without the
 * shim. Nothing that it prints depends on an address. */
#include <cuda.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHOW(call) printf("%s = %d\n", #call, (int)(call))

enum { BYTES = (258 << 20) + 100 }; /* more than one of the shim's mappings */

static char *allocate(unsigned flags)
{
    void *memory = NULL;
    SHOW(cuMemHostAlloc(&memory, BYTES, flags));
    return memory;
}

/* The driver keeps the addresses that it has freed reserved, so this asks whether they can be read.
 */
static int is_mapped(const char *memory)
{
    int ends[2];
    int readable = pipe(ends) == 0 && write(ends[1], memory, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

static void ask_about(char *memory, size_t offset)
{
    CUdeviceptr start = (CUdeviceptr)memory;
    for (CUpointer_attribute attribute = 1; attribute <= CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID;
         attribute++) {
        uint64_t values[2][2] = {{0}};
        int one = cuPointerGetAttribute(values[0], attribute, start + offset);
        int many = cuPointerGetAttributes(1, &attribute, (void *[]){values[1]}, start + offset);
        bool is_id = attribute == CU_POINTER_ATTRIBUTE_CONTEXT ||
                     attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID ||
                     attribute == CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID;
        uint64_t value = **values;
        printf("attribute %d: %d %d %d %llu\n", attribute, one, many, value == *values[1],
               (unsigned long long)(is_id                    ? value != 0
                                    : value - start <= BYTES ? value - start
                                                             : value));
    }
    unsigned flags = 0;
    CUdeviceptr address = 0;
    size_t size = 0;
    SHOW(cuMemHostGetFlags(&flags, memory + offset));
    SHOW(flags);
    SHOW(cuMemHostGetDevicePointer(&address, memory + offset, 0));
    SHOW(address == start + offset);
    SHOW(cuMemGetAddressRange(&address, &size, start + offset));
    SHOW(address == start && size == BYTES);
    SHOW(cuMemRangeGetAttribute(&flags, sizeof flags, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY,
                                start + offset, 1));
    SHOW(cuIpcGetMemHandle(&(CUipcMemHandle){0}, start + offset));
}

static void misuse(char *memory)
{
    SHOW(cuMemHostRegister(memory, BYTES, 0));
    SHOW(cuMemHostRegister(memory + 4096, 4096, 0));
    SHOW(cuMemHostUnregister(memory));
    SHOW(cuMemHostUnregister(memory + 4096));
    SHOW(cuMemFree((CUdeviceptr)memory));
    SHOW(cuMemFreeHost(memory + 4096));
    SHOW(cuMemFreeHost(memory));
    SHOW(cuMemFreeHost(memory));
    SHOW(cuMemHostAlloc(&(void *){0}, (size_t)1 << 46, 0));
    SHOW(cuMemHostAlloc(&(void *){0}, BYTES, 64));
}

static void share_with_child(char *memory)
{
    int status = 0;
    SHOW(memory[BYTES - 1]);
    memory[0] = 1;
    fflush(stdout);
    if (fork() == 0) {
        memory[0]++;
        _exit(cuMemFreeHost(memory));
    }
    wait(&status);
    SHOW(status);
    SHOW(memory[0]);
}

static void nap(void *done)
{
    usleep(100000);
    *(volatile int *)done = 1;
}

static void use_in_streams(CUdeviceptr card)
{
    CUstream stream = NULL;
    CUgraph graph = NULL;
    CUgraphExec runnable = NULL;
    char *memory = allocate(0);
    cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    cuMemsetD8(card, 7, BYTES);
    cuCtxSynchronize();
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    SHOW(cuMemcpyDtoHAsync(memory, card, BYTES, stream));
    SHOW(cuStreamEndCapture(stream, &graph));
    SHOW(cuGraphInstantiate(&runnable, graph, 0) || cuGraphLaunch(runnable, stream) ||
         cuStreamSynchronize(stream));
    SHOW(memory[BYTES - 1]);
    for (int mode = 0; mode < 6; mode++) {
        cuStreamBeginCapture(stream, (CUstreamCaptureMode)(mode / 2));
        char *other = mode % 2 ? NULL : allocate(0);
        if (mode % 2)
            SHOW(cuMemFreeHost(memory));
        else if (other)
            SHOW(cuMemFreeHost(other));
        SHOW(cuStreamEndCapture(stream, &graph));
    }
    static int done;
    memory = allocate(0);
    cuLaunchHostFunc(stream, nap, &done);
    SHOW(cuMemcpyHtoDAsync(card, memory, BYTES, stream));
    SHOW(done);
    SHOW(cuMemFreeHost(memory));
    SHOW(done);
    SHOW(cuStreamQuery(stream));
}

static void use_from_other_contexts(CUcontext primary, unsigned flags)
{
    CUcontext other = NULL;
    CUdeviceptr card = 0;
    char *memory[] = {allocate(flags), allocate(flags), NULL};
    SHOW(cuCtxCreate(&other, NULL, 0, 0));
    ask_about(memory[0], 0);
    SHOW(cuMemAlloc(&card, BYTES) || cuMemsetD8((CUdeviceptr)memory[0], 9, 64) ||
         cuMemcpyHtoD(card, memory[0], BYTES) || cuCtxSynchronize());
    SHOW(memory[0][0]);
    SHOW(cuMemFreeHost(memory[0]));
    memory[2] = allocate(flags);
    SHOW(cuCtxDestroy(other));
    cuCtxSetCurrent(NULL);
    SHOW(is_mapped(memory[2]));
    SHOW(is_mapped(memory[1]));
    SHOW(cuMemFreeHost(memory[2]));
    SHOW(cuMemFreeHost(memory[1]));
    SHOW(cuMemHostAlloc(&(void *){0}, BYTES, flags));
    cuCtxSetCurrent(primary);
}

int main(void)
{
    CUcontext context = NULL;
    CUdeviceptr card = 0;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuMemAlloc(&card, BYTES))
        return 1;
    for (unsigned flags = 0; flags < 8; flags++) {
        char *memory = allocate(flags);
        ask_about(memory, 0);
        ask_about(memory, BYTES - 1);
        share_with_child(memory);
        misuse(memory);
    }
    use_in_streams(card);
    use_from_other_contexts(context, 0);
    use_from_other_contexts(context, CU_MEMHOSTALLOC_PORTABLE);
    for (int resets = 0; resets < 2; resets++) {
        void *memory = NULL;
        SHOW(cuMemAllocHost(&memory, BYTES));
        SHOW(resets ? cuDevicePrimaryCtxReset(0) : cuDevicePrimaryCtxRelease(0));
        SHOW(cuMemFreeHost(memory));
        SHOW(is_mapped(memory));
        SHOW(cuDevicePrimaryCtxRetain(&context, 0));
    }
    return 0;
}
