#include "shim/kernels/ahead.h"

#include "common/system/limits.h"
#include "shim/core/driver.h"
#include "shim/core/task.h"
#include "shim/guard/dispatch.h"

#include <stdatomic.h>
#include <unistd.h>

enum { MOST_THREADS = 6, MOST_KERNELS = 512, LONGEST_WAIT_MS = 250 };
#define MOST_CARD_BYTES ((size_t)384 << 20)

/* LISTED -> LOADING -> LOADED -> CLOSED. One whose file is not loaded yet goes back to LISTED. */
enum slot_state { UNWANTED, LISTED, LOADING, LOADED, CLOSED };

static struct {
    struct image_list *_Atomic list;
    struct image_slot { /* for the list's entry with the same index */
        _Atomic enum slot_state state;
        const void *address;
        void *handle;
        unsigned long long context; /* the ID of a module's */
        size_t names_brought;       /* an offset in the entry's names */
    } slots[MAX_IMAGES];
    struct task tasks[MOST_THREADS];
    _Atomic bool is_paused;
    _Atomic int holds;
    _Atomic int working; /* threads that may be reading a library */
    int kernels_brought;
    size_t card_bytes;
} ahead;

static bool advance(struct image_slot *slot, enum slot_state from, enum slot_state to)
{
    return atomic_compare_exchange_strong(&slot->state, &from, to);
}

static size_t image_count(void)
{
    return ahead.list ? ahead.list->count : 0;
}

static const struct image *image_of(size_t index)
{
    return &ahead.list->entries[index].image;
}

void ahead_follow(const struct image_list *list)
{
    for (size_t i = 0; i < image_count(); i++)
        if (!list || list_find(list, image_of(i)) < 0)
            advance(&ahead.slots[i], LISTED, UNWANTED);
    if (list && !ahead.list)
        ahead.list = list_new();
    for (size_t i = 0; list && ahead.list && i < list->count; i++) {
        int index = list_add(ahead.list, &list->entries[i].image);
        if (index < 0)
            continue;
        list_add_names(&ahead.list->entries[index], &list->entries[i]);
        advance(&ahead.slots[index], UNWANTED, LISTED);
    }
}

static CUresult load(enum image_call call, struct image_slot *slot)
{
    CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED;
    if (call != LOADS_MODULE)
        return driver.load_library((CUlibrary *)&slot->handle, slot->address, NULL, NULL, 0,
                                   &option, &(void *){(void *)1}, call == LOADS_PRESERVED_LIBRARY);
    CUresult result = driver.get_context_id(NULL, &slot->context);
    return result ? result : driver.load_module((CUmodule *)&slot->handle, slot->address);
}

/* Returns whether it has called the driver. */
static bool try_image(size_t index)
{
    struct image_slot *slot = &ahead.slots[index];
    if (!advance(slot, LISTED, LOADING))
        return false;
    bool is_there = (slot->address = image_address(image_of(index)));
    slot->state = !is_there ? LISTED : load(image_of(index)->call, slot) ? CLOSED : LOADED;
    return is_there;
}

static void load_libraries(int unused)
{
    (void)unused;
    /* Another thread's stream capture in the global mode must not see these calls. */
    driver.exchange_capture_mode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
    ahead.working++;
    for (size_t i = 0; i < image_count() && !ahead.is_paused && !ahead.holds; i++)
        if (image_of(i)->call != LOADS_MODULE)
            try_image(i);
    ahead.working--;
}

static bool is_loadable(size_t index)
{
    return ahead.slots[index].state == LISTED && image_address(image_of(index));
}

void ahead_continue(int least_threads)
{
    static _Atomic bool is_starting;
    if (!image_count() || ahead_is_pending() || atomic_exchange(&is_starting, true))
        return;
    PAUSE_DISPATCH();
    int wanted = 0;
    for (size_t i = 0; i < image_count() && wanted < MOST_THREADS; i++)
        wanted += image_of(i)->call != LOADS_MODULE && is_loadable(i);
    int idle = wanted ? limits_idle_processors() : 0;
    ahead.is_paused = false;
    for (int i = 0; i < MIN(wanted, MAX(idle, least_threads)); i++) {
        if (task_is_pending(&ahead.tasks[i]))
            continue;
        task_wait(&ahead.tasks[i], 0); /* only joins its last thread */
        task_renew(&ahead.tasks[i]);
        if (!task_start(&ahead.tasks[i], load_libraries, 0))
            task_cancel(&ahead.tasks[i]);
    }
    is_starting = false;
}

bool ahead_is_pending(void)
{
    for (int i = 0; ahead.list && i < MOST_THREADS; i++)
        if (task_is_pending(&ahead.tasks[i]))
            return true;
    return false;
}

void ahead_pause(int64_t deadline)
{
    if (!ahead.list)
        return;
    ahead.is_paused = true;
    for (int i = 0; i < MOST_THREADS; i++)
        if (!task_cancel(&ahead.tasks[i]))
            task_wait(&ahead.tasks[i], deadline);
}

void ahead_hold(void)
{
    if (task_is_this_thread())
        return;
    ahead.holds++;
    while (ahead.working)
        usleep(100);
}

void ahead_release(void)
{
    ahead.holds -= !task_is_this_thread();
}

static void unload(size_t index)
{
    if (image_of(index)->call != LOADS_MODULE && advance(&ahead.slots[index], LOADED, CLOSED))
        driver.unload_library(ahead.slots[index].handle);
}

static void bring(size_t index, const char *name)
{
    void *handle = ahead.slots[index].handle;
    CUkernel kernel = NULL;
    CUfunction function = NULL;
    if (image_of(index)->call == LOADS_MODULE)
        driver.get_module_function(&function, handle, name);
    else if (driver.get_kernel(&kernel, handle, name) == CUDA_SUCCESS)
        driver.get_kernel_function(&function, kernel);
}

static size_t free_card_bytes(void)
{
    size_t free_bytes = 0;
    driver.cuMemGetInfo(&free_bytes, &(size_t){0});
    return free_bytes;
}

/* An image's variables come into the context with its first kernel, and may be of any size. What
 * another process allocates at that moment counts too, which only ends this work early. */
static void bring_within_bounds(size_t index)
{
    struct image_slot *slot = &ahead.slots[index];
    const char *name = ahead.list->entries[index].names + slot->names_brought;
    size_t before = slot->names_brought ? 0 : free_card_bytes();
    bring(index, name);
    size_t after = before ? free_card_bytes() : 0;
    slot->names_brought += strlen(name) + 1;
    ahead.kernels_brought++;
    ahead.card_bytes += before > after ? before - after : 0;
    if (ahead.card_bytes > MOST_CARD_BYTES)
        unload(index);
}

/* Returns the index of an image that has something to bring into the context, or -1. */
static int next_to_bring(void)
{
    if (ahead.kernels_brought >= MOST_KERNELS || ahead.card_bytes > MOST_CARD_BYTES)
        return -1;
    for (size_t i = 0; i < image_count(); i++) {
        const struct image_slot *slot = &ahead.slots[i];
        if (slot->state == LOADED ? slot->names_brought < ahead.list->entries[i].names_size
                                  : image_of(i)->call == LOADS_MODULE && is_loadable(i))
            return (int)i;
    }
    return -1;
}

bool ahead_has_kernels_left(void)
{
    return ahead_is_pending() || next_to_bring() >= 0;
}

enum ahead_step ahead_bring_next(void)
{
    bool is_loading = ahead_is_pending();
    int index = next_to_bring();
    if (index < 0)
        return is_loading ? STEP_AWAITS_THREADS : STEP_NOTHING_LEFT;
    if (ahead.slots[index].state == LOADED)
        bring_within_bounds((size_t)index);
    else
        try_image((size_t)index);
    return STEP_DONE;
}

void *ahead_take(const struct image *image, const void *address)
{
    int index = ahead.list ? list_find(ahead.list, image) : -1;
    if (index < 0)
        return NULL;
    struct image_slot *slot = &ahead.slots[index];
    for (int64_t deadline = now_ns() + LONGEST_WAIT_MS * 1000000LL;
         slot->state == LOADING && now_ns() < deadline;)
        usleep(50);
    advance(slot, LISTED, CLOSED); /* the program loads it itself */
    unsigned long long context = 0;
    bool suits =
        slot->state == LOADED && slot->address == address &&
        (image->call != LOADS_MODULE ||
         (driver.get_context_id(NULL, &context) == CUDA_SUCCESS && context == slot->context));
    return suits && advance(slot, LOADED, CLOSED) ? slot->handle : NULL;
}

/* Only those that are in a context hold any of the card. */
void ahead_give_up(void)
{
    for (size_t i = 0; i < image_count(); i++) {
        advance(&ahead.slots[i], LISTED, CLOSED);
        if (ahead.slots[i].names_brought)
            unload(i);
    }
}

void ahead_reset_in_child(void)
{
    if (ahead.list)
        memset(&ahead, 0, sizeof ahead);
}
