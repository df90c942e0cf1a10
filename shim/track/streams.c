#include "shim/track/streams.h"

#include "common/policy/level_policy.h"
#include "common/report_format.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/timing.h"
#include "shim/core/turns.h"
#include "shim/track/usage.h"

#include <stdatomic.h>

typedef _Atomic uintptr_t stream_set[MAX_COUNTED_STREAMS];

static struct {
    stream_set with_work;
    stream_set with_copies;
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

static void count(fact *number)
{
    if (*number < MAX_COUNTED_STREAMS) {
        ++*number;
        driver_announce_use();
    }
}

static void add(stream_set set, fact *size, uintptr_t key)
{
    for (size_t i = 0; i < MAX_COUNTED_STREAMS; i++) {
        uintptr_t known = set[i];
        if (!known && atomic_compare_exchange_strong(&set[i], &known, key)) {
            usage_raise(size, i + 1);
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
        count(&shown.default_streams);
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
    add(streams.with_work, &shown.streams, key_of(streams_watched(arguments)));
    if (!(++calls % CALLS_BETWEEN_LOOKS) &&
        timing_since_first_call_ns() > LONG_RUN_SECONDS * 1000000000LL)
        usage_raise(&shown.long_runs, 1);
}

static void note_copy(const uintptr_t *arguments)
{
    note_work(arguments);
    add(streams.with_copies, &shown.copy_streams, key_of(streams_watched(arguments)));
}

/* The worst that a function may do whose stream cannot be read. */
static void note_unknown(const uintptr_t *arguments)
{
    (void)arguments;
    add(streams.with_copies, &shown.copy_streams, key_of(CU_STREAM_PER_THREAD));
    add(streams.with_copies, &shown.copy_streams, key_of(CU_STREAM_LEGACY));
}

static void *with_suffix(const char *name, size_t length, const char *suffix)
{
    char symbol[80];
    if (length > sizeof symbol - 16)
        return NULL;
    stpcpy(mempcpy(symbol, name, length), suffix);
    return driver_symbol(symbol);
}

/* No driver function has as many arguments, and none that takes a stream has a float. */
#define WORDS(word)                                                                         \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, \
        word l, word m, word n

static CUresult call_in_turn(WORDS(uintptr_t))
{
    CUresult result = NEXT(call_in_turn)(WORDS());
    turn_leave_call();
    return result;
}

static void await_turn(const uintptr_t *arguments)
{
    turn_enter_call(streams_watched(arguments));
}

static void await_any_turn(const uintptr_t *arguments)
{
    (void)arguments;
    turn_enter_call(NULL);
}

enum row_kind { USES_STREAM, GIVES_WORK, COPIES, TAKES_TURN, ROW_KINDS };

static const struct hook *row_for(enum row_kind kind, unsigned argument, bool per_thread)
{
    static void (*const WATCHERS[ROW_KINDS])(const uintptr_t *) = {note_use, note_work, note_copy,
                                                                   await_turn};
    enum { PLACES = 11, KEPT = PLACES - 2 }; /* the last two stand for the two that are none */
    static struct hook rows[ROW_KINDS][PLACES][2];
    struct hook *row =
        &rows[kind][argument < KEPT ? argument : KEPT + argument - IN_LAUNCH_CONFIG][per_thread];
    lock_take(LOCK_STATE);
    if (!row->watcher)
        *row = (struct hook){"", kind == TAKES_TURN ? (any_function)call_in_turn : NULL,
                             WATCHERS[kind], .per_thread = per_thread, .argument = argument};
    lock_release(LOCK_STATE);
    return row;
}

/* A function takes a stream if the driver has a variant of it for the per-thread default stream. */
const struct hook *streams_hook(const char *name, const void *real)
{
    static const char VARIANTS[][12] = {"_ptsz", "_v2_ptsz", "_ptds", "_v2_ptds", "_v3_ptsz"};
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

    bool only_uses = of_stream || starts_with(name, "cuEvent");
    return row_for(copies      ? COPIES
                   : only_uses ? USES_STREAM
                               : GIVES_WORK,
                   (unsigned)argument, per_thread);
}

const struct hook *streams_turn_hook(const char *name, const void *real)
{
    static const char *const GIVE_NO_WORK[] = {"cuStreamSynchronize", "cuStreamQuery",
                                               "cuStreamGet", "cuStreamIsCapturing", NULL};
    static const struct hook UNKNOWN = {"", (any_function)call_in_turn, .watcher = await_any_turn};
    const struct hook *row = starts_with_one(name, GIVE_NO_WORK) ? NULL : streams_hook(name, real);
    if (!row)
        return NULL;
    return row->watcher == note_unknown ? &UNKNOWN
                                        : row_for(TAKES_TURN, row->argument, row->per_thread);
}

static void note_new_stream(const uintptr_t *arguments)
{
    (void)arguments;
    count(&shown.streams_created);
}

const struct hook STREAM_HOOKS[] = {
    WATCH("cuStreamCreate", note_new_stream),
    WATCH("cuStreamCreateWithPriority", note_new_stream),
    WATCH("cuGreenCtxStreamCreate", note_new_stream),
    NOTE("cuGraphLaunch", shown.graphs),
    NOTE("cuStreamWaitValue32", shown.waits_on_memory),
    NOTE("cuStreamWaitValue64", shown.waits_on_memory),
    NOTE("cuStreamWriteValue32", shown.waits_on_memory),
    NOTE("cuStreamWriteValue64", shown.waits_on_memory),
    NOTE("cuStreamBatchMemOp", shown.waits_on_memory),
    NOTE("cuWaitExternalSemaphoresAsync", shown.waits_on_memory),
    NOTE("cuIpcOpenEventHandle", shown.waits_on_memory),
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
    if (shown.communicates || !(is_nccl_or_nvshmem(library) || is_ucx(library)))
        return;
    bool is_idle =
        !is_ucx(library) && reaches_cuda_only_by_dlsym(library) && !host_may_have_peers();
    usage_raise(is_idle ? &shown.could_communicate : &shown.communicates, 1);
}

void streams_see_lookup(const void *caller)
{
    struct object library = object_at(caller);
    if (library.path && is_nccl_or_nvshmem(&library))
        usage_raise(&shown.communicates, 1);
}
