/* Usage: copies SEED STEPS, or copies bad-host to-card|to-host. Makes seeded copies of every form,
 * on a card or on the simulated driver, and prints each one's result and a digest of the memory.
 * The output must be the same with and without the shim. */
#include <cuda.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define SIZE (40 * MIB)

typedef CUresult copier(uintptr_t to, uintptr_t from, size_t size, CUstream stream);

/* What one thread copies between. */
struct side {
    uint64_t seed;
    CUdeviceptr card;
    char *host;
    char *check; /* pinned, so that the shim leaves the copies to it alone */
    CUstream streams[4];
    uint64_t digest;
};

static CUcontext context;
static struct side sides[2];
static _Atomic bool is_filling;

static size_t draw(struct side *side, size_t bound)
{
    side->seed = side->seed * 6364136223846793005U + 1442695040888963407U;
    return (side->seed >> 24) % bound;
}

static void add(struct side *side, const void *bytes, size_t size)
{
    for (const uint64_t *word = bytes; word < (const uint64_t *)bytes + size / 8; word++)
        side->digest = (side->digest ^ *word) * 0x100000001b3U + 1;
}

static void scramble(void *of_side)
{
    struct side *side = of_side;
    for (size_t i = 0; i < SIZE / 8; i++)
        ((uint64_t *)side->host)[i] = side->digest + i * 0x9e3779b97f4a7c15U;
}

static void start(void)
{
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    for (struct side *side = sides; side < sides + 2; side++) {
        cuMemAlloc(&side->card, SIZE);
        cuMemHostAlloc((void **)&side->check, SIZE, 0);
        cuMemsetD8Async(side->card, 0, SIZE, NULL);
        side->streams[0] = CU_STREAM_LEGACY;
        side->streams[1] = CU_STREAM_PER_THREAD;
        cuStreamCreate(&side->streams[2], CU_STREAM_DEFAULT);
        cuStreamCreate(&side->streams[3], CU_STREAM_NON_BLOCKING);
    }
    cuCtxSynchronize();
}

/* One of the twelve functions. A synchronous one uses a default stream. */
static copier *choose(struct side *side, bool to_card, bool is_async, bool per_thread)
{
    char name[32];
    void *function = NULL;
    snprintf(name, sizeof name, "cuMemcpy%s%s",
             draw(side, 3) == 0 ? ""
             : to_card          ? "HtoD"
                                : "DtoH",
             is_async ? "Async" : "");
    cuGetProcAddress(name, &function, 12000,
                     per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                                : CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                     NULL);
    return (copier *)function;
}

static void copy_once(struct side *side)
{
    size_t size = draw(side, 2)
                      ? 4 * MIB + draw(side, SIZE - 4 * MIB)
                      : (3 + draw(side, 28)) * MIB + draw(side, 3) * 4096 + draw(side, 3) - 1;
    uintptr_t host = (uintptr_t)side->host + draw(side, SIZE - size + 1);
    uintptr_t card = side->card + (draw(side, 12) ? draw(side, SIZE - size + 1) : SIZE - size / 2);
    bool to_card = draw(side, 2);
    bool is_async = draw(side, 2);
    size_t which = draw(side, is_async ? 4 : 2);
    CUstream stream = side->streams[which];
    copier *copy = choose(side, to_card, is_async, which == 1);
    size_t pending = draw(side, 4);
    if (pending == 1 || pending == 2) /* the legacy stream waits for the blocking ones too */
        cuMemsetD8Async(side->card, (unsigned char)draw(side, 256), SIZE,
                        which == 0 && pending == 2 ? side->streams[2] : stream);
    if (pending == 3 && !(to_card && is_async)) /* of which the driver may read a part at once */
        cuLaunchHostFunc(stream, scramble, side);
    uint64_t result =
        copy(to_card ? card : host, to_card ? host : card, size, which < 2 ? NULL : stream);
    if (result != CUDA_SUCCESS)
        cuStreamSynchronize(stream);
    if (!(pending == 3 && result != CUDA_SUCCESS)) /* the call has finished with the host's side */
        add(side, side->host, SIZE);
    scramble(side);
    cuMemcpyDtoHAsync(side->check, side->card, SIZE, stream);
    cuStreamSynchronize(stream);
    add(side, side->check, SIZE);
    add(side, &result, sizeof result);
}

static void *copy_beside(void *side)
{
    cuCtxSetCurrent(context);
    for (int i = 0; i < 3; i++)
        copy_once(side);
    return NULL;
}

static void *fill_again_and_again(void *stream)
{
    cuCtxSetCurrent(context);
    for (unsigned value = 0; is_filling; value++) {
        cuMemsetD8Async(sides->card, (unsigned char)value, SIZE, stream);
        usleep(3000);
    }
    return NULL;
}

/* Work of another thread's comes before the copy or after it, and never in its middle. */
static void copy_beside_fills(void)
{
    pthread_t thread;
    CUstream stream = sides->streams[draw(sides, 2) * 3];
    cuMemsetD8Async(sides->card, 0, SIZE, stream);
    is_filling = true;
    pthread_create(&thread, NULL, fill_again_and_again, stream);
    cuMemcpyDtoHAsync(sides->host, sides->card, SIZE, stream);
    is_filling = false;
    pthread_join(thread, NULL);
    printf("whole %d ", memcmp(sides->host, sides->host + 1, SIZE - 1) == 0);
    cuMemsetD8Async(sides->card, 0, SIZE, stream);
    cuStreamSynchronize(stream);
    scramble(sides);
}

/* The copy is in the stream that is captured, or in another. */
static void copy_in_capture(void)
{
    CUgraph graph = NULL;
    CUstream captured = sides[draw(sides, 2)].streams[3];
    cuStreamBeginCapture(captured, CU_STREAM_CAPTURE_MODE_GLOBAL);
    int result = cuMemcpyHtoDAsync(sides->card, sides->host, SIZE, sides->streams[3]);
    printf("capture %d %d ", result, cuStreamEndCapture(captured, &graph));
    cuCtxSynchronize();
}

static void copy_after_fork(void)
{
    int status = 0;
    fflush(stdout);
    if (fork() == 0) {
        scramble(sides);
        _exit(cuMemcpyHtoD(sides->card, sides->host, SIZE) != CUDA_SUCCESS);
    }
    wait(&status);
    printf("fork %d ", status);
}

static void step(void)
{
    pthread_t thread;
    size_t kind = draw(sides, 16);
    if (kind == 0) {
        cuDevicePrimaryCtxReset(0);
        start();
    } else if (kind == 1) {
        copy_after_fork();
    } else if (kind == 2) {
        copy_in_capture();
    } else if (kind <= 4) {
        copy_beside_fills();
    } else if (kind <= 6) {
        pthread_create(&thread, NULL, copy_beside, &sides[1]);
        copy_beside(sides);
        pthread_join(thread, NULL);
    }
    copy_once(sides);
    printf("%zu %016lx %016lx\n", kind, sides[0].digest, sides[1].digest);
}

/* The driver's own memcpy gets SIGSEGV on the calling thread, whose handler mends the page. */
static void mend(int number)
{
    /* NOLINTBEGIN(bugprone-signal-handler): each is one system call */
    (void)!write(STDOUT_FILENO, gettid() == getpid() && number ? "main " : "other ", 5);
    mprotect(sides->host, SIZE, PROT_READ | PROT_WRITE);
    /* NOLINTEND(bugprone-signal-handler) */
}

static void copy_with_bad_page(bool to_card)
{
    signal(SIGSEGV, mend);
    mprotect(sides->host + 33 * MIB, 4096, to_card ? PROT_NONE : PROT_READ);
    printf("%d ", to_card ? cuMemcpyHtoD(sides->card, sides->host, SIZE)
                          : cuMemcpyDtoH(sides->host, sides->card, SIZE));
    cuMemcpyDtoH(sides->check, sides->card, SIZE);
    printf("%d\n", memcmp(sides->check, sides->host, SIZE));
}

int main(int argc, char **argv)
{
    if (argc != 3 || cuInit(0) != CUDA_SUCCESS)
        return 2;
    for (struct side *side = sides; side < sides + 2; side++) {
        side->seed = strtoull(argv[1], NULL, 10) * 2 + (size_t)(side - sides);
        side->host = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        scramble(side);
    }
    start();
    if (strcmp(argv[1], "bad-host") == 0)
        copy_with_bad_page(strcmp(argv[2], "to-card") == 0);
    for (long steps = strtol(argv[2], NULL, 10); steps > 0; steps--)
        step();
}
