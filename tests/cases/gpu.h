/* In front of each test's C: the usual headers, and the driver's functions without its header. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void **context, int card);
int cuCtxSetCurrent(void *context);
int cuMemAlloc_v2(void *memory, size_t size);
int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes);
int cuStreamCreate(void **stream, unsigned flags);
int cuStreamQuery(void *stream);
int cuLaunchKernel(void *kernel, unsigned microseconds, unsigned, unsigned, unsigned, unsigned,
                   unsigned, unsigned, void *stream, void **parameters, void **extra);

static inline void use_card(int card)
{
    void *context = NULL;
    void *memory = NULL;
    int error = cuInit(0);
    if (error || (error = cuDevicePrimaryCtxRetain(&context, card)) ||
        (error = cuCtxSetCurrent(context)) || (error = cuMemAlloc_v2(&memory, 64))) {
        printf("CUDA error %d\n", error);
        exit(9);
    }
}

/* Long enough for a profile to choose an early start. */
static inline void read_input(void)
{
    usleep(20000);
}

static inline void touch(const char *path)
{
    close(creat(path, 0600));
}

static inline void await_file(const char *path)
{
    for (int i = 0; i < 2000 && access(path, F_OK) != 0; i++)
        usleep(10000);
}
