/* Usage: images STEP... Loads the simulated driver's images, and prints the value of each one's
 * kernel. A step is a digit for cuLibraryLoadData of that image; or module, changed, jit, writable,
 * sleep, reset, fill. -DFIRST changes the values. */
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef FIRST
#define FIRST 10
#endif

struct fatbin {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
    int value[2];
};

/* clang-format off */
#define FATBIN(value) {0xba55ed50, 1, 16, 8, {FIRST + (value)}}
#define WRAPPER(index) {0x466243b1, 1, &FATBINS[index], NULL}
/* clang-format on */
static const struct fatbin FATBINS[] = {FATBIN(0), FATBIN(1), FATBIN(2), FATBIN(3)};
static struct fatbin writable = FATBIN(4);
static const struct {
    uint32_t magic;
    uint32_t version;
    const struct fatbin *fatbin;
    const void *more;
} WRAPPERS[] = {WRAPPER(0), WRAPPER(1), WRAPPER(2)};

static void print_value(CUfunction function)
{
    int value = 0;
    cuFuncGetAttribute(&value, 0, function);
    printf("%d ", value);
}

static void load_library(const void *image, unsigned jit_count)
{
    static CUlibrary last;
    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    CUfunction function = NULL;
    cuLibraryLoadData(&library, image, &(CUjit_option){0}, &(void *){0}, jit_count,
                      &(CUlibraryOption){CU_LIBRARY_BINARY_IS_PRESERVED}, &(void *){(void *)1}, 1);
    cuLibraryGetKernel(&kernel, library, "kernel");
    cuKernelGetFunction(&function, kernel);
    print_value(function);
    if (library == last)
        printf("the same handle twice ");
    last = library;
}

static void load_module(const struct fatbin *image)
{
    CUmodule module = NULL;
    CUfunction function = NULL;
    cuModuleLoadData(&module, image);
    cuModuleGetFunction(&function, module, "kernel");
    print_value(function);
}

int main(int argc, char **argv)
{
    CUcontext context = NULL;
    CUdeviceptr memory = 0;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    for (char **step = argv + 1; step < argv + argc; step++) {
        if (strcmp(*step, "module") == 0)
            load_module(&FATBINS[3]);
        else if (strcmp(*step, "changed") == 0)
            writable.value[0] += access("change", F_OK) == 0, load_module(&writable);
        else if (strcmp(*step, "jit") == 0)
            load_library(&WRAPPERS[0], 1);
        else if (strcmp(*step, "writable") == 0)
            writable.value[0] += argc, load_library(&writable, 0);
        else if (strcmp(*step, "sleep") == 0)
            usleep(300000);
        else if (strcmp(*step, "reset") == 0)
            cuDevicePrimaryCtxReset(0), cuDevicePrimaryCtxRetain(&context, 0);
        else if (strcmp(*step, "fill") == 0)
            printf("%d ", cuMemAlloc(&memory, (size_t)16300 << 20));
        else
            load_library(&WRAPPERS[**step - '0'], 0);
    }
}
