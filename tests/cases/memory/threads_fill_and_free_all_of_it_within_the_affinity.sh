#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_huge_pages
[ "$(nproc)" -gt 1 ] || skip "there is one processor"
compile -o app -rdynamic -l:libcuda.so.1 <<'END'
#include <cuda.h>
#include <dlfcn.h>
enum { SIZE = 600 << 20 };
int threads; /* that the shim has started */
int pthread_create(void *a, void *b, void *c, void *d)
{
    threads++;
    return ((int (*)())dlsym(RTLD_NEXT, "pthread_create"))(a, b, c, d);
}
int main()
{
    CUcontext context;
    char *memory;
    int left = 0;
    cuInit(0), cuDevicePrimaryCtxRetain(&context, 0), cuCtxSetCurrent(context);
    cuMemHostAlloc(&memory, SIZE, 0);
    printf("fills %d\n", threads > 0);
    memset(memory, 1, SIZE);
    threads = 0;
    if (!fork())
        _exit(++memory[SIZE - 1]);
    wait(0);
    printf("shared %d\n", memory[SIZE - 1]);
    cuMemFreeHost(memory);
    for (int at = 0; at < SIZE; at += 1 << 20)
        left += !msync(memory + at, 1, 1);
    printf("frees %d, left %d\n", threads > 0, left);
}
END
shimmed ./app
is out $'fills 1\nshared 2\nfrees 1, left 0'
shimmed taskset 1 ./app
is out $'fills 0\nshared 2\nfrees 0, left 0'
