#include "shim/copies/staging.h"

#include "common/system/host.h"
#include "common/system/limits.h"
#include "shim/copies/crew.h"
#include "shim/copies/ring.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/core/state/signals.h"
#include "shim/core/turns.h"
#include "shim/track/record.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)
#define SMALLEST (4 * MIB)
/* The ring and the threads cost about 4 ms, which the driver needs for so much. */
#define BYTES_BEFORE_FIRST (32 * MIB)
/* An asynchronous copy to the card returns at once if it fits the driver's own buffer of under
 * 4 MiB. A larger one waits for the stream's earlier work, so a staged one may wait too. */
#define SMALLEST_THAT_WAITS (8 * MIB)

enum { HEAD_SIZE = 4096, ATTEMPTS = 3, SPIN_NS = 1000000, LOOK_AGAIN_NS = 200000000 };

enum direction { TO_CARD, TO_HOST, EITHER };

/* The program's call. The synchronous functions ignore the fourth argument. */
struct call {
    CUresult (*real)(uintptr_t to, uintptr_t from, size_t size, CUstream stream);
    uintptr_t to;
    uintptr_t from;
    CUstream given_stream;
    bool is_async;
    struct transfer transfer;
};

static struct {
    _Atomic size_t seen_bytes;
    _Atomic size_t staged_bytes;
    _Atomic int64_t staged_ns;
    _Atomic int helpers; /* as last counted, or 0 if the node is too busy */
    _Atomic int64_t counted_at;
    _Atomic enum cause lasting_cause;
    _Atomic int captures; /* that have begun and not ended, in any stream */
} staging;

bool staging_is_wanted(void)
{
    const struct settings *set = settings();
    return set->copies == COPIES_AUTO ? set->level > LEVEL_DEFAULT : set->copies == COPIES_ON;
}

static bool is_known_to_driver(uintptr_t address)
{
    unsigned type = 0;
    return driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) !=
           CUDA_ERROR_INVALID_VALUE;
}

static int attribute_of(CUdeviceptr address, CUpointer_attribute attribute)
{
    int value = 0; /* some are a bool */
    return driver.cuPointerGetAttribute(&value, attribute, address) == CUDA_SUCCESS ? value : -1;
}

/* Whether all of the card's side lies in one allocation of the current card, and the stream is the
 * current context's. */
static bool is_plain_card_range(const struct transfer *transfer, CUdevice card)
{
    CUdeviceptr start = 0;
    size_t size = 0;
    CUcontext current = NULL;
    CUcontext of_stream = NULL;
    return attribute_of(transfer->card, CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_DEVICE &&
           attribute_of(transfer->card, CU_POINTER_ATTRIBUTE_IS_MANAGED) == 0 &&
           attribute_of(transfer->card, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) == card &&
           driver.get_address_range(&start, &size, transfer->card) == CUDA_SUCCESS &&
           transfer->size <= start + size - transfer->card &&
           driver.cuCtxGetCurrent(&current) == CUDA_SUCCESS &&
           driver.cuStreamGetCtx(transfer->stream, &of_stream) == CUDA_SUCCESS &&
           current == of_stream;
}

static bool is_capturing(CUstream stream)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return staging.captures > 0 || driver.is_capturing(stream, &status) != CUDA_SUCCESS ||
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static int helpers_now(void)
{
    if (now_ns() - staging.counted_at > LOOK_AGAIN_NS) {
        int idle = MIN(limits_idle_processors() + crew_awake(), limits_processors() - 1);
        staging.helpers = host_debugger_attached() ? 0 : MIN(idle, MOST_HELPERS);
        staging.counted_at = now_ns();
    }
    return MAX(staging.helpers, settings()->copies == COPIES_ON);
}

static enum cause why_not(const struct transfer *transfer)
{
    CUdevice card = 0;
    if (staging.lasting_cause || driver_unseen_calls()) /* an unseen call would not take turns */
        return staging.lasting_cause ? staging.lasting_cause : driver_unseen_calls();
    if (is_capturing(transfer->stream))
        return CAUSE_CAPTURING;
    if (driver.cuCtxGetDevice(&card) != CUDA_SUCCESS || !is_plain_card_range(transfer, card))
        return CAUSE_ODD_CARD_RANGE;
    if (driver_shares_host_memory(card))
        return CAUSE_SHARES_HOST_MEMORY;
    if (atomic_fetch_add(&staging.seen_bytes, transfer->size) + transfer->size < BYTES_BEFORE_FIRST)
        return CAUSE_FEW_BYTES;
    return helpers_now() ? CAUSE_NONE : CAUSE_NO_IDLE_PROCESSOR;
}

/* Whether the stream's earlier work has ended within that time, or with -1 at all. An event also
 * covers what the legacy stream waits for in other streams. */
static bool await_earlier_work(CUstream stream, int64_t patience_ns)
{
    CUevent event = NULL;
    if (driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return false;
    int64_t began = now_ns();
    CUresult state = driver.cuEventRecord(event, stream);
    while (state == CUDA_SUCCESS && (state = driver.cuEventQuery(event)) == CUDA_ERROR_NOT_READY &&
           (patience_ns < 0 || now_ns() - began < patience_ns)) {
        state = CUDA_SUCCESS;
        if (now_ns() - began > SPIN_NS)
            usleep(20);
    }
    driver.cuEventDestroy(event);
    return state == CUDA_SUCCESS;
}

static long preemptions(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

/* The node's count of running tasks does not say whether they are on this process's processors.
 * If this thread has had to share its own, the next copies are left to the driver. */
static enum cause transfer_and_count(struct transfer transfer)
{
    enum { CROWDED_NS = 1000000000 };
    int64_t began = now_ns();
    long before = preemptions();
    int helpers = (int)MIN((size_t)helpers_now(), transfer.size / PIECE_SIZE);
    enum cause cause = ring_transfer(transfer, helpers);
    if (preemptions() - before > 8 + (long)(transfer.size / PIECE_SIZE / 4)) {
        staging.helpers = 0;
        staging.counted_at = now_ns() + CROWDED_NS;
    }
    staging.staged_bytes += cause ? 0 : transfer.size + HEAD_SIZE;
    staging.staged_ns += cause ? 0 : now_ns() - began;
    return cause;
}

/* The program's own call moves the first bytes. So whatever else that call does or reports, such as
 * flushing kernels' printf or refusing a stream capture, happens as in stock and before any data
 * has moved. */
static enum cause stage_in_turn(const struct call *call, CUstreamCaptureMode *mode,
                                CUresult *result)
{
    struct transfer rest = call->transfer;
    enum cause cause = ring_prepare();
    staging.lasting_cause = cause;
    if (cause)
        return cause;
    driver.exchange_capture_mode(mode);
    *result = call->real(call->to, call->from, HEAD_SIZE, call->given_stream);
    driver.exchange_capture_mode(mode);
    rest.card += HEAD_SIZE;
    rest.host += HEAD_SIZE;
    rest.size -= HEAD_SIZE;
    return *result == CUDA_SUCCESS ? transfer_and_count(rest) : CAUSE_NONE;
}

/* Other threads wait for the turn, and the stream's earlier work may be waiting for them. So the
 * turn is kept only with an idle stream. */
static enum cause try_turn(const struct call *call, CUstreamCaptureMode *mode, CUresult *result)
{
    enum { IDLE_NS = 200000, BYTES_IN_NS = 10 };
    const struct transfer *transfer = &call->transfer;
    BLOCK_SIGNALS();
    if (!turn_take(transfer->stream, (int64_t)(transfer->size / BYTES_IN_NS)))
        return CAUSE_OTHER_THREAD_CALLS;
    enum cause cause = is_capturing(transfer->stream) ? CAUSE_CAPTURING
                       : await_earlier_work(transfer->stream, IDLE_NS)
                           ? stage_in_turn(call, mode, result)
                           : CAUSE_STREAM_BUSY;
    turn_end();
    return cause;
}

/* Returns CAUSE_NONE if the call has been made, with its `result`. */
static enum cause stage(const struct call *call, CUresult *result)
{
    const struct transfer *transfer = &call->transfer;
    bool may_wait = !call->is_async || !transfer->to_card || transfer->size >= SMALLEST_THAT_WAITS;
    KEEP_ERRNO();
    DISABLE_CANCELLATION();
    if (!driver.get_context_id)
        return CAUSE_OLD_DRIVER;
    /* In any other mode, a look at an event would spoil a capture in another stream. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (driver.exchange_capture_mode(&mode) != CUDA_SUCCESS)
        return CAUSE_STAGING_FAILED;
    enum cause cause = why_not(transfer);
    for (int attempt = 1; !cause; attempt++) {
        cause = try_turn(call, &mode, result);
        if (cause != CAUSE_STREAM_BUSY || !may_wait || attempt == ATTEMPTS ||
            !await_earlier_work(transfer->stream, -1))
            break;
        cause = CAUSE_NONE;
    }
    driver.exchange_capture_mode(&mode);
    return cause;
}

static CUresult copy(uintptr_t to, uintptr_t from, size_t size, CUstream stream,
                     enum direction direction)
{
    struct call call = {(__typeof__(call.real))hooked_call.next, to, from, stream,
                        .is_async = hooked_call.row->argument};
    if (size < SMALLEST || !driver_started_here())
        return call.real(to, from, size, stream);
    CUstream in_force = hook_stream(call.is_async ? stream : NULL);
    bool to_card = direction == EITHER ? is_known_to_driver(to) : direction == TO_CARD;
    call.transfer = (struct transfer){to_card ? to : from, (char *)(to_card ? from : to), size,
                                      to_card, in_force};
    if (is_known_to_driver((uintptr_t)call.transfer.host) ||
        !is_known_to_driver(call.transfer.card))
        return call.real(to, from, size, stream);
    CUresult result = CUDA_SUCCESS;
    enum cause cause = stage(&call, &result);
    if (cause != CAUSE_FEW_BYTES)
        record_outcome(MECHANISM_COPIES, !cause, cause ? cause : CAUSE_STAGED);
    return cause ? call.real(to, from, size, stream) : result;
}

static CUresult copy_to_card(uintptr_t to, uintptr_t from, size_t size, CUstream stream)
{
    return copy(to, from, size, stream, TO_CARD);
}

static CUresult copy_to_host(uintptr_t to, uintptr_t from, size_t size, CUstream stream)
{
    return copy(to, from, size, stream, TO_HOST);
}

static CUresult copy_either_way(uintptr_t to, uintptr_t from, size_t size, CUstream stream)
{
    return copy(to, from, size, stream, EITHER);
}

static void begin_capture(const uintptr_t *arguments)
{
    (void)arguments;
    staging.captures++;
}

static void end_capture(const uintptr_t *arguments)
{
    (void)arguments;
    staging.captures -= staging.captures > 0;
}

/* clang-format off */
#define FORMS(name, version, function) \
    {name version, (any_function)(function), .argument = 0}, \
    {name version "_ptds", (any_function)(function), .per_thread = true}, \
    {name "Async" version, (any_function)(function), .argument = 3}, \
    {name "Async" version "_ptsz", (any_function)(function), .argument = 3, .per_thread = true}
/* clang-format on */

const struct hook STAGING_HOOKS[] = {
    FORMS("cuMemcpy", "", copy_either_way),
    FORMS("cuMemcpyHtoD", "_v2", copy_to_card),
    FORMS("cuMemcpyDtoH", "_v2", copy_to_host),
    WATCH("cuStreamBeginCapture", begin_capture),
    WATCH("cuStreamBeginCaptureToGraph", begin_capture),
    WATCH("cuStreamEndCapture", end_capture),
    {0},
};

void staging_finish(void)
{
    if (staging.staged_bytes)
        record_detail(MECHANISM_COPIES, "%zu MiB at %zu GB/s", staging.staged_bytes / MIB,
                      staging.staged_bytes / (size_t)MAX(staging.staged_ns, 1));
    else if (staging.seen_bytes)
        record_outcome(MECHANISM_COPIES, false, CAUSE_FEW_BYTES);
}

void staging_reset_in_child(void)
{
    crew_reset_in_child();
    ring_reset_in_child();
    turns_reset_in_child();
}
