#include "shim/wait/wait.h"

#include "common/settings/settings.h"
#include "shim/core/hook.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/log.h"
#include "shim/wait/pacer.h"

#include <stdatomic.h>

/* From the OpenCL specification, so that a build needs no header of it. */
enum {
    DEVICE_VENDOR_ID = 0x1001,
    DEVICE_PLATFORM = 0x1031,
    QUEUE_DEVICE = 0x1091,
    QUEUE_PROPERTIES = 0x1093,
    EVENT_QUEUE = 0x11D0,
    EVENT_STATUS = 0x11D3,
    OUT_OF_ORDER = 1,
    NVIDIA = 0x10DE
};
#define ALL_DEVICES 0xFFFFFFFFU

typedef int info_function(void *object, unsigned what, size_t size, void *value, size_t *used);

union library {
    struct {
        info_function *device_info;
        info_function *queue_info;
        info_function *event_info;
        int (*devices)(void *platform, uint64_t type, unsigned room, void **out, unsigned *count);
        int (*enqueue_marker)(void *queue, unsigned count, void *const *events, void **marker);
        int (*flush)(void *queue);
        int (*release_event)(void *event);
    };
    void *functions[7];
};

static THREAD_LOCAL union library cl;

/* Finds the helpers beside the function that the program is calling, and keeps their library
 * loaded. */
static bool bind_library(void)
{
    static const char NAMES[][28] = {
        "clGetDeviceInfo", "clGetCommandQueueInfo",       "clGetEventInfo",
        "clGetDeviceIDs",  "clEnqueueMarkerWithWaitList", "clFlush",
        "clReleaseEvent"};
    static THREAD_LOCAL struct object bound;
    static THREAD_LOCAL bool whole;
    const void *real = (const void *)hooked_call.next;
    if (!object_holds(&bound, real)) {
        bound = object_at(real);
        object_pin(real);
        whole = true;
        for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
            cl.functions[i] = symbol_near(real, NAMES[i]);
            whole = whole && cl.functions[i];
        }
    }
    return whole;
}

/* A device's place among those of its platform, or -1. */
static int ordinal_of(void *device)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    void *platform = NULL;
    void *devices[MAX_CARDS];
    unsigned count = 0;
    if (cl.device_info(device, DEVICE_PLATFORM, sizeof platform, &platform, NULL) != 0 ||
        cl.devices(platform, ALL_DEVICES, MAX_CARDS, devices, &count) != 0)
        return -1;
    if (!atomic_flag_test_and_set(&warned))
        log_absent_cards("GPUFAST_SYNC", settings()->sync_named, (int)count);
    for (int i = 0; i < (int)count && i < MAX_CARDS; i++)
        if (devices[i] == device)
            return i;
    return -1;
}

static bool queue_sleeps(void *queue)
{
    void *device = NULL;
    unsigned vendor = 0;
    if (!queue || cl.queue_info(queue, QUEUE_DEVICE, sizeof device, &device, NULL) != 0 ||
        cl.device_info(device, DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL) != 0 ||
        (vendor != NVIDIA && settings()->opencl != OPENCL_ALL))
        return false;
    enum sync_policy policy =
        sync_policy_of(settings(), settings()->sync_named ? ordinal_of(device) : -1);
    return policy == SYNC_BLOCK || policy == SYNC_ADAPTIVE;
}

struct events {
    void *const *next;
    unsigned left;
    bool failed;
};

/* A status is positive on the way, 0 when complete and negative after an error. */
static bool events_are_over(void *subject, bool lasting)
{
    (void)lasting;
    struct events *events = subject;
    for (; events->left && !events->failed; events->next++, events->left--) {
        int status = 0;
        events->failed =
            cl.event_info(*events->next, EVENT_STATUS, sizeof status, &status, NULL) != 0 ||
            status < 0;
        if (status > 0)
            return false;
    }
    return true;
}

/* Flushes the events' queues, as the real call would. Gives false for a list that is invalid or
 * has failed, which is the real call's to report. */
static bool await_events(void *const *list, unsigned count, bool sleeps)
{
    if (!list != !count)
        return false;
    for (unsigned i = 0; i < count; i++) {
        void *queue = NULL;
        if (!list[i] || cl.event_info(list[i], EVENT_QUEUE, sizeof queue, &queue, NULL) != 0)
            return false;
        sleeps = sleeps || queue_sleeps(queue);
    }
    for (unsigned i = 0; i < count && sleeps; i++) {
        void *queue = NULL;
        if (cl.event_info(list[i], EVENT_QUEUE, sizeof queue, &queue, NULL) == 0 && queue)
            cl.flush(queue);
    }
    struct events events = {list, count, false};
    if (sleeps)
        polling_wait(events_are_over, &events);
    return !events.failed;
}

static void await_queue(void *queue)
{
    void *marker = NULL;
    if (cl.enqueue_marker(queue, 0, NULL, &marker) != 0)
        return;
    await_events(&marker, 1, true);
    cl.release_event(marker);
}

static void before_finish(const uintptr_t *arguments)
{
    if (bind_library() && queue_sleeps((void *)arguments[0]))
        await_queue((void *)arguments[0]);
}

static void before_wait(const uintptr_t *arguments)
{
    if (bind_library())
        await_events((void *const *)arguments[1], (unsigned)arguments[0], false);
}

/* Out of order, a command waits for its list alone, and so must the shim. */
static void before_command(const uintptr_t *arguments, unsigned blocking)
{
    void *queue = (void *)arguments[0];
    unsigned position = hooked_call.row->argument;
    uint64_t properties = 0;
    if (blocking && bind_library() && queue_sleeps(queue) &&
        await_events((void *const *)hook_argument(arguments, position + 1),
                     (unsigned)hook_argument(arguments, position), true) &&
        cl.queue_info(queue, QUEUE_PROPERTIES, sizeof properties, &properties, NULL) == 0 &&
        !(properties & OUT_OF_ORDER))
        await_queue(queue);
}

static void before_transfer(const uintptr_t *arguments)
{
    before_command(arguments, (unsigned)arguments[2]);
}

static void before_svm_transfer(const uintptr_t *arguments)
{
    before_command(arguments, (unsigned)arguments[1]);
}

/* For a function that enqueues, the position is that of its wait list's length. */
/* clang-format off */
#define ROW(name, function, position) {#name, .watcher = (function), .argument = (position)}
/* clang-format on */
static const struct hook HOOKS[] = {
    ROW(clFinish, before_finish, 0),
    ROW(clWaitForEvents, before_wait, 0),
    ROW(clEnqueueReadBuffer, before_transfer, 6),
    ROW(clEnqueueWriteBuffer, before_transfer, 6),
    ROW(clEnqueueReadBufferRect, before_transfer, 11),
    ROW(clEnqueueWriteBufferRect, before_transfer, 11),
    ROW(clEnqueueReadImage, before_transfer, 8),
    ROW(clEnqueueWriteImage, before_transfer, 8),
    ROW(clEnqueueMapBuffer, before_transfer, 6),
    ROW(clEnqueueMapImage, before_transfer, 8),
    ROW(clEnqueueSVMMap, before_svm_transfer, 5),
    ROW(clEnqueueSVMMemcpy, before_svm_transfer, 5),
};

static const struct hook *hook_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++)
        if (strcmp(name, HOOKS[i].symbol) == 0)
            return &HOOKS[i];
    return NULL;
}

bool opencl_is_hooked(const char *name)
{
    return name[0] == 'c' && name[1] == 'l' && hook_named(name);
}

const struct hook *opencl_hook(const char *name)
{
    if (settings()->enabled)
        log_bad_settings();
    bool sleeps =
        sync_policy_in_use(settings(), SYNC_BLOCK) || sync_policy_in_use(settings(), SYNC_ADAPTIVE);
    return sleeps && settings()->opencl != OPENCL_OFF ? hook_named(name) : NULL;
}
