#include "shim/wait/wait.h"

#include "common/settings/settings.h"
#include "shim/core/driver.h"
#include "shim/core/hook.h"
#include "shim/core/state/config.h"
#include "shim/track/resources.h"
#include "shim/track/streams.h"
#include "shim/wait/pacer.h"

/* A query can invalidate a capture, even another thread's. So polls and captures exclude each
 * other. */
static struct {
    _Atomic int captures;
    _Atomic int pollers;
} adaptive;

/* What is known of events and streams. An event that has lost its slot counts as the current
 * card's. `uses` changes when one of the slot's events is recorded, or a stream is given work. */
static struct slot {
    _Atomic(CUevent) event;
    _Atomic int card;
    _Atomic unsigned uses;
} slots[251];

struct awaited {
    CUevent event; /* the program's, or a marker of the shim's */
    CUstream stream;
    CUcontext context;
    bool whole_context;
    unsigned uses;
};

static struct slot *slot_of(const void *handle)
{
    return &slots[(uintptr_t)handle % COUNT_OF(slots)];
}

void adaptive_note_event(CUevent event, int card)
{
    slot_of(event)->card = card;
    slot_of(event)->event = event;
}

static void note_work(const uintptr_t *arguments)
{
    slot_of(streams_watched(arguments))->uses++;
}

static void note_record(const uintptr_t *arguments)
{
    slot_of((CUevent)arguments[0])->uses++;
}

static bool current_card_is_adaptive(void)
{
    CUdevice card = 0;
    return driver.cuCtxGetDevice(&card) == CUDA_SUCCESS &&
           sync_policy_of(settings(), card) == SYNC_ADAPTIVE;
}

/* An event that another thread keeps recording may never be seen complete. */
static bool event_is_over(void *subject, bool lasting)
{
    (void)lasting;
    const struct awaited *wait = subject;
    return adaptive.captures || slot_of(wait->event)->uses != wait->uses ||
           driver.cuEventQuery(wait->event) != CUDA_ERROR_NOT_READY;
}

static void await_event(struct awaited *wait)
{
    const struct slot *slot = slot_of(wait->event);
    wait->uses = slot->uses;
    if (slot->event == wait->event ? sync_policy_of(settings(), slot->card) == SYNC_ADAPTIVE
                                   : current_card_is_adaptive())
        polling_wait(event_is_over, wait);
}

static bool set_marker(struct awaited *wait)
{
    if (driver.cuEventCreate(&wait->event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return false;
    return (wait->whole_context && driver.record_context_event
                ? driver.record_context_event(wait->context, wait->event)
                : driver.cuEventRecord(wait->event, wait->stream)) == CUDA_SUCCESS;
}

/* A stream that another thread feeds is never idle, so then a marker is polled. No sooner: in a
 * blocking stream a marker also waits for the legacy one, which any stream's work keeps busy. */
static bool work_is_over(void *subject, bool lasting)
{
    struct awaited *wait = subject;
    bool fed = wait->stream == CU_STREAM_LEGACY || slot_of(wait->stream)->uses != wait->uses;
    if (adaptive.captures || (lasting && fed && !wait->event && !set_marker(wait)))
        return true;
    return (wait->event ? driver.cuEventQuery(wait->event) : driver.cuStreamQuery(wait->stream)) !=
           CUDA_ERROR_NOT_READY;
}

static void await_work(struct awaited *wait)
{
    CUcontext before = NULL;
    wait->uses = slot_of(wait->stream)->uses;
    if (driver.cuCtxGetCurrent(&before) != CUDA_SUCCESS ||
        (!wait->context && driver.cuStreamGetCtx(wait->stream, &wait->context) != CUDA_SUCCESS) ||
        (wait->context != before && driver.cuCtxSetCurrent(wait->context) != CUDA_SUCCESS))
        return;
    /* The legacy stream stands for the whole context, except for non-blocking streams. */
    if (current_card_is_adaptive() &&
        (!wait->whole_context || !resources_non_blocking_streams() || set_marker(wait)))
        polling_wait(work_is_over, wait);
    if (wait->event)
        driver.cuEventDestroy(wait->event);
    if (wait->context != before)
        driver.cuCtxSetCurrent(before);
}

static void await(struct awaited wait)
{
    adaptive.pollers++;
    /* A capture could be begun unseen where calls bypass the gate. */
    if (!adaptive.captures && !driver_unseen_calls() && driver_started_here())
        (wait.stream ? await_work : await_event)(&wait);
    adaptive.pollers--;
}

void adaptive_await_stream(CUstream stream)
{
    await((struct awaited){.stream = stream});
}

/* `real` takes one handle or nothing. After many short waits it is only timed. */
static CUresult synchronize(any_function real, void *handle, struct awaited wait)
{
    bool polled = !pacer_expects_short(polling_pacer());
    int64_t began = polled ? 0 : now_ns();
    if (polled)
        await(wait);
    CUresult result = ((CUresult(*)(void *))real)(handle);
    if (!polled)
        pacer_note_wait(polling_pacer(), now_ns() - began);
    return result;
}

static CUresult synchronize_stream(CUstream stream)
{
    return synchronize(hooked_call.next, stream, (struct awaited){.stream = hook_stream(stream)});
}

static CUresult synchronize_event(CUevent event)
{
    return synchronize(hooked_call.next, event, (struct awaited){.event = event});
}

static CUresult synchronize_context(CUcontext context)
{
    return synchronize(
        hooked_call.next, context,
        (struct awaited){.stream = CU_STREAM_LEGACY, .context = context, .whole_context = true});
}

static CUresult synchronize_current(void)
{
    return synchronize_context(NULL);
}

/* Every version has six arguments at most, each a word. */
static CUresult begin_capture(void *stream, void *b, void *c, void *d, void *e, void *f)
{
    __typeof__(begin_capture) *real = NEXT(begin_capture);
    adaptive.captures++;
    /* A wait that began before the capture must be in the driver before it, too. */
    for (bool met = adaptive.pollers > 0 && driver_started_here(); met;) {
        met = adaptive.pollers > 0;
        polling_nap(1000000);
    }
    CUresult result = real(stream, b, c, d, e, f);
    adaptive.captures -= result != CUDA_SUCCESS;
    return result;
}

static CUresult end_capture(CUstream stream, CUgraph *graph)
{
    CUresult result = NEXT(end_capture)(stream, graph);
    adaptive.captures -= result == CUDA_SUCCESS ||
                         result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                         result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    return result;
}

const struct hook ADAPTIVE_HOOKS[] = {
    HOOK("cuStreamSynchronize", synchronize_stream),
    {"cuStreamSynchronize_ptsz", .body = (any_function)synchronize_stream, .per_thread = true},
    HOOK("cuEventSynchronize", synchronize_event),
    HOOK("cuCtxSynchronize", synchronize_current),
    HOOK("cuCtxSynchronize_v2", synchronize_context),
    {"cuStreamBeginCapture", .body = (any_function)begin_capture, .any_version = true},
    {"cuStreamBeginCaptureToGraph", .body = (any_function)begin_capture, .any_version = true},
    {"cuStreamEndCapture", .body = (any_function)end_capture, .any_version = true},
    WATCH_VARIANTS("cuLaunchKernel", "_ptsz", note_work, 8),
    WATCH_VARIANTS("cuLaunchCooperativeKernel", "_ptsz", note_work, 8),
    WATCH_VARIANTS("cuLaunchKernelEx", "_ptsz", note_work, IN_LAUNCH_CONFIG),
    WATCH_VARIANTS("cuMemsetD8Async", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuLaunchHostFunc", "_ptsz", note_work, 0),
    WATCH_VARIANTS("cuGraphLaunch", "_ptsz", note_work, 1),
    WATCH_VARIANTS("cuMemcpyAsync", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpyHtoDAsync_v2", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpyDtoHAsync_v2", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpyDtoDAsync_v2", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpy2DAsync_v2", "_ptsz", note_work, 1),
    WATCH_VARIANTS("cuMemcpy3DAsync_v2", "_ptsz", note_work, 1),
    WATCH_VARIANTS("cuMemcpyPeerAsync", "_ptsz", note_work, 5),
    WATCH("cuEventRecord", note_record),
    WATCH("cuEventRecordWithFlags", note_record),
    {0},
};
