#include "shim/track/streams.h"

#include "common/policy/level_policy.h"
#include "common/report_format.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/timing.h"

#include <stdatomic.h>

typedef _Atomic uintptr_t stream_set[MAX_COUNTED_STREAMS];

static struct {
    stream_set with_work;
    stream_set with_copies;
    _Atomic unsigned created;
    _Atomic unsigned of_threads;
    _Atomic bool graphs;
    _Atomic bool wait_on_memory;
    _Atomic bool communicate;
    _Atomic bool could_communicate;
    _Atomic bool long_run;
} streams;

static THREAD_LOCAL bool uses_own_stream;

/* Where each function takes its stream, in every version of it. */
static const struct {
    char name[36];
    unsigned char argument;
} STREAM_ARGUMENTS[] = {
    {"cuLaunchKernel", 8},
    {"cuLaunchCooperativeKernel", 8},
    {"cuLaunchKernelEx", IN_LAUNCH_CONFIG},
    {"cuLaunchHostFunc", 0},
    {"cuGraphLaunch", 1},
    {"cuGraphUpload", 1},
    {"cuEventRecord", 1},
    {"cuEventRecordWithFlags", 1},
    {"cuMemAllocAsync", 2},
    {"cuMemFreeAsync", 1},
    {"cuMemAllocFromPoolAsync", 3},
    {"cuMemsetD8Async", 3},
    {"cuMemsetD16Async", 3},
    {"cuMemsetD32Async", 3},
    {"cuMemsetD2D8Async", 5},
    {"cuMemsetD2D16Async", 5},
    {"cuMemsetD2D32Async", 5},
    {"cuMemcpyAsync", 3},
    {"cuMemcpyHtoDAsync", 3},
    {"cuMemcpyDtoHAsync", 3},
    {"cuMemcpyDtoDAsync", 3},
    {"cuMemcpyHtoAAsync", 4},
    {"cuMemcpyAtoHAsync", 4},
    {"cuMemcpy2DAsync", 1},
    {"cuMemcpy3DAsync", 1},
    {"cuMemcpyPeerAsync", 5},
    {"cuMemcpy3DPeerAsync", 1},
};

CUstream streams_watched(const uintptr_t *arguments)
{
    unsigned argument = hooked_call.row->argument;
    if (argument < IN_LAUNCH_CONFIG)
        return hook_stream((CUstream)hook_argument(arguments, argument));
    const CUlaunchConfig *configuration =
        argument == IN_LAUNCH_CONFIG ? (const CUlaunchConfig *)arguments[0] : NULL;
    return hook_stream(configuration ? configuration->hStream : NULL);
}

static void note(_Atomic bool *fact)
{
    if (!*fact && !atomic_exchange(fact, true))
        driver_announce_use();
}

static void count(_Atomic unsigned *number)
{
    if (*number < MAX_COUNTED_STREAMS) {
        ++*number;
        driver_announce_use();
    }
}

static void add(stream_set set, uintptr_t key)
{
    for (size_t i = 0; i < MAX_COUNTED_STREAMS; i++) {
        uintptr_t known = set[i];
        if (!known && atomic_compare_exchange_strong(&set[i], &known, key)) {
            driver_announce_use();
            return;
        }
        if (known == key)
            return;
    }
}

static uintptr_t key_of(CUstream stream)
{
    if (stream == CU_STREAM_PER_THREAD && !uses_own_stream) {
        uses_own_stream = true;
        count(&streams.of_threads);
    }
    return stream == CU_STREAM_PER_THREAD ? (uintptr_t)&uses_own_stream : (uintptr_t)stream;
}

static void note_use(const uintptr_t *arguments)
{
    key_of(streams_watched(arguments));
}

static void note_work(const uintptr_t *arguments)
{
    enum { CALLS_BETWEEN_LOOKS = 256 };
    static THREAD_LOCAL unsigned calls;
    add(streams.with_work, key_of(streams_watched(arguments)));
    if (!(++calls % CALLS_BETWEEN_LOOKS) &&
        timing_since_first_call_ns() > LONG_RUN_SECONDS * 1000000000LL)
        note(&streams.long_run);
}

static void note_copy(const uintptr_t *arguments)
{
    note_work(arguments);
    add(streams.with_copies, key_of(streams_watched(arguments)));
}

/* The worst that a function may do whose stream cannot be read. */
static void note_unknown(const uintptr_t *arguments)
{
    (void)arguments;
    add(streams.with_copies, key_of(CU_STREAM_PER_THREAD));
    add(streams.with_copies, key_of(CU_STREAM_LEGACY));
}

static void *with_suffix(const char *name, size_t length, const char *suffix)
{
    char symbol[80];
    if (length > sizeof symbol - 16)
        return NULL;
    stpcpy(mempcpy(symbol, name, length), suffix);
    return driver_symbol(symbol);
}

/* A function takes a stream if the driver has a variant of it for the per-thread default stream. */
const struct hook *streams_hook(const char *name, const void *real)
{
    static const char VARIANTS[][12] = {"_ptsz", "_v2_ptsz", "_ptds", "_v2_ptds", "_v3_ptsz"};
    static void (*const WATCHERS[])(const uintptr_t *) = {note_use, note_work, note_copy};
    enum { PLACES = 11, KEPT = PLACES - 2 }; /* the last two stand for the two that are none */
    static struct hook rows[COUNT_OF(WATCHERS)][PLACES][2];
    static const struct hook UNKNOWN = WATCH("", note_unknown);

    size_t length = strcspn(name, "_");
    bool takes_stream = false;
    bool per_thread = false;
    for (size_t i = 0; i < COUNT_OF(VARIANTS) && !per_thread; i++) {
        const void *variant = with_suffix(name, length, VARIANTS[i]);
        takes_stream |= variant != NULL;
        per_thread = variant == real;
    }
    bool of_stream = starts_with(name, "cuStream");
    bool copies = starts_with(name, "cuMemcpy");
    bool blocks = (copies || starts_with(name, "cuMemset")) && !strstr(name, "Async");
    int argument = of_stream ? 0 : blocks ? NO_ARGUMENT : -1;
    for (size_t i = 0; i < COUNT_OF(STREAM_ARGUMENTS) && argument < 0; i++)
        if (strncmp(name, STREAM_ARGUMENTS[i].name, length) == 0 &&
            !STREAM_ARGUMENTS[i].name[length])
            argument = STREAM_ARGUMENTS[i].argument;
    if (argument < 0)
        return takes_stream ? &UNKNOWN : NULL;

    int kind = copies ? 2 : of_stream || starts_with(name, "cuEvent") ? 0 : 1;
    struct hook *row =
        &rows[kind][argument < KEPT ? argument : KEPT + argument - IN_LAUNCH_CONFIG][per_thread];
    lock_take(LOCK_STATE);
    if (!row->watcher)
        *row = (struct hook){"", .watcher = WATCHERS[kind], .per_thread = per_thread,
                             .argument = (unsigned)argument};
    lock_release(LOCK_STATE);
    return row;
}

static void note_new_stream(const uintptr_t *arguments)
{
    (void)arguments;
    count(&streams.created);
}

static void note_graph(const uintptr_t *arguments)
{
    (void)arguments;
    note(&streams.graphs);
}

static void note_wait(const uintptr_t *arguments)
{
    (void)arguments;
    note(&streams.wait_on_memory);
}

const struct hook STREAM_HOOKS[] = {
    WATCH("cuStreamCreate", note_new_stream),
    WATCH("cuStreamCreateWithPriority", note_new_stream),
    WATCH("cuGreenCtxStreamCreate", note_new_stream),
    WATCH("cuGraphLaunch", note_graph),
    WATCH("cuStreamWaitValue32", note_wait),
    WATCH("cuStreamWaitValue64", note_wait),
    WATCH("cuStreamWriteValue32", note_wait),
    WATCH("cuStreamWriteValue64", note_wait),
    WATCH("cuStreamBatchMemOp", note_wait),
    WATCH("cuWaitExternalSemaphoresAsync", note_wait),
    WATCH("cuIpcOpenEventHandle", note_wait),
    {0},
};

/* These two go by a function that the library defines, whatever its file is called. */
static bool is_nccl_or_nvshmem(const struct object *library)
{
    return object_function(library, "ncclCommInitRank") ||
           object_function(library, "ncclCommInitAll") ||
           object_function(library, "nvshmem_malloc") ||
           object_function(library, "nvshmemx_hostlib_init_attr");
}

static bool is_ucx(const struct object *library)
{
    return object_function(library, "ucp_init_version") || object_function(library, "uct_md_open");
}

/* As NVIDIA builds them, each with a static runtime. Such a library can do nothing on a card before
 * it has looked the driver up. */
static bool reaches_cuda_only_by_dlsym(const struct object *library)
{
    return object_mentions(library, "dlsym") && !object_needs(library, "libcuda") &&
           !object_mentions(library, "cudaGetDevice");
}

void streams_look_at(const struct object *library)
{
    if (streams.communicate || !(is_nccl_or_nvshmem(library) || is_ucx(library)))
        return;
    bool is_idle =
        !is_ucx(library) && reaches_cuda_only_by_dlsym(library) && !host_may_have_peers();
    note(is_idle ? &streams.could_communicate : &streams.communicate);
}

void streams_see_lookup(const void *caller)
{
    struct object library = object_at(caller);
    if (library.path && is_nccl_or_nvshmem(&library))
        note(&streams.communicate);
}

static uint64_t size_of(stream_set set)
{
    uint64_t size = 0;
    while (size < MAX_COUNTED_STREAMS && set[size])
        size++;
    return size;
}

void streams_describe(struct profile *run)
{
    run->streams = size_of(streams.with_work);
    run->copy_streams = size_of(streams.with_copies);
    run->streams_created = streams.created;
    run->default_streams = timing_saw_first_call() ? 1 + streams.of_threads : 0;
    run->graphs = streams.graphs;
    run->waits_on_memory = streams.wait_on_memory;
    run->communicates = streams.communicate;
    run->could_communicate = streams.could_communicate || streams.communicate;
}
