#include "shim/interpose/bindings.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/interpose/gate.h"
#include "shim/lifecycle/process.h"
#include "shim/memory/pinned.h"
#include "shim/start/deferral.h"
#include "shim/track/usage.h"
#include "shim/wait/wait.h"

#include <stdatomic.h>
#include <unistd.h>

/* A process may hold several runtimes. */
static union runtime runtime_of_call(void)
{
    union runtime runtime;
    struct object owner = object_at((const void *)hooked_call.next);
    for (int i = 0; i < RUNTIME_FUNCTIONS; i++)
        runtime.functions[i] = object_function(&owner, RUNTIME_NAMES[i]);
    return runtime;
}

static int set_device(int card)
{
    if (cards_is_done(card) && !cards_any_pending())
        return NEXT(set_device)(card);
    union runtime runtime = runtime_of_call();
    return deferral_set_device(&runtime, card);
}

static int set_flags(unsigned flags)
{
    union runtime runtime = runtime_of_call();
    return deferral_set_flags(&runtime, flags);
}

static const struct hook HOOKS[] = {HOOK("cudaSetDevice", set_device),
                                    HOOK("cudaSetDeviceFlags", set_flags)};

/* The hooks on a shared CUDA runtime. */
static bool runtime_is_hooked(const char *name)
{
    return name[0] == 'c' &&
           (strcmp(name, HOOKS[0].symbol) == 0 || strcmp(name, HOOKS[1].symbol) == 0);
}

/* The stub for such a function. It defers in the very runtime that `real` belongs to. */
static void *runtime_wrap(const char *name, void *real)
{
    return gate_stub(real, &HOOKS[strcmp(name, HOOKS[0].symbol) != 0], WAIT_NEVER);
}

/* dl_iterate_phdr's lock guards all of this. Objects are counted in the order of loading. */
static struct {
    unsigned long long loads_seen; /* of dlpi_adds */
    int startup_objects;
    bool uses_gpu;
    bool late;                      /* the objects that are being looked at may have run already */
    const void *_Atomic needed[16]; /* in libraries that the loader does not know to be in use */
} scan;

static bool is_opencl_loader(const char *path)
{
    return starts_with(file_name(path), "libOpenCL");
}

/* Wheels rename their copies, as libcudart-1a2b3c.so.12. */
static bool is_runtime(const char *path)
{
    return starts_with(file_name(path), "libcudart");
}

static bool is_gpu_library(const struct object *object)
{
    return driver_is_file(object->path) || is_runtime(object->path) ||
           is_opencl_loader(object->path);
}

bool bindings_concern(const char *name)
{
    return is_driver_name(name) || runtime_is_hooked(name) || opencl_is_hooked(name);
}

void *bindings_wrap(const char *name, void *real)
{
    struct object owner = object_at(real);
    if (!owner.path || gate_real(object_function(&owner, name)) != real)
        return real;
    if (is_driver_name(name)) {
        usage_note_function(name);
        void *current = driver_translate(real);
        return driver_bind(current) ? hooks_wrap(name, current) : real;
    }
    if (runtime_is_hooked(name))
        return is_runtime(owner.path) ? runtime_wrap(name, real) : real;
    const struct hook *hook = is_opencl_loader(owner.path) ? opencl_hook(name) : NULL;
    return hook ? gate_stub(real, hook, WAIT_NEVER) : real;
}

/* What the loader would bind at the first call, where that is certain. The objects that were there
 * at start-up come first in every search, and the driver's symbols have no versions. */
static void *lazy_target(const char *name)
{
    struct definitions found = symbols_named(name);
    if (found.count == 1 || (is_driver_name(name) && found.first_place < scan.startup_objects))
        return found.first;
    if (is_driver_name(name) && found.count &&
        driver_bind((void *)object_named("libcuda.so").start) && driver_symbol(name))
        driver_note_unseen_calls(CAUSE_DEFINED_TWICE);
    return NULL;
}

/* RTLD_DEEPBIND binds a library to the C library's dlsym, through which its runtime would get a
 * cuMemFreeHost that refuses the shim's pinned memory. */
static void rebind_dlsym(const struct slot *slot)
{
    struct definitions found = symbols_named("dlsym");
    if (found.count == 2 && object_is_shim(found.first) && *slot->address != found.first)
        slot_write(slot, found.first);
}

/* The loader keeps a library that it binds a lazy slot to. It never learns of one that the shim has
 * bound, unless the object is linked with it. Gives false if no more can be kept. */
static bool keep_loaded(const struct slot *slot, const void *target)
{
    struct object owner = object_at(target);
    if (driver_holds(target) || object_needs(slot->object, file_name(owner.path)))
        return true;
    size_t i = 0;
    while (i < COUNT_OF(scan.needed) && scan.needed[i] && !object_holds(&owner, scan.needed[i]))
        i++;
    if (i < COUNT_OF(scan.needed))
        scan.needed[i] = target;
    return i < COUNT_OF(scan.needed);
}

void bindings_pin(void)
{
    driver_pin();
    for (size_t i = 0; i < COUNT_OF(scan.needed); i++) {
        const void *target = atomic_exchange(&scan.needed[i], NULL);
        if (target)
            object_pin(target);
    }
}

static void rebind_slot(const struct slot *slot)
{
    if (strcmp(slot->name, "dlsym") == 0 && pinned_is_used())
        rebind_dlsym(slot);
    if (!bindings_concern(slot->name))
        return;
    void *real = slot->lazy ? lazy_target(slot->name) : *slot->address;
    void *stub = real ? bindings_wrap(slot->name, real) : NULL;
    if (stub != real && slot->lazy && !keep_loaded(slot, real))
        return;
    if (stub != real && (!slot_write(slot, stub) || scan.late) && is_driver_name(slot->name))
        driver_note_unseen_calls(CAUSE_LIBRARY_SEEN_LATE);
}

static bool count_object(const struct object *object, void *count)
{
    (void)object;
    ++*(int *)count;
    return false;
}

static bool is_new_gpu_library(const struct object *object, void *old_ones_left)
{
    return --*(int *)old_ones_left < 0 && is_gpu_library(object);
}

static bool rebind_if_new(const struct object *object, void *old_ones_left)
{
    if (--*(int *)old_ones_left < 0 && !is_gpu_library(object))
        object_each_slot(object, rebind_slot);
    return false;
}

struct pass {
    bool late;
    bool done;
    unsigned long long loads; /* that are known to have ended */
};

static int look_at_new_objects(struct dl_phdr_info *first, size_t size, void *data)
{
    (void)size;
    struct pass *pass = data;
    pass->done = true;
    if (first->dlpi_adds == scan.loads_seen)
        return 1;
    int count = 0;
    objects_find(count_object, &count);
    if (!scan.startup_objects)
        scan.startup_objects = count;
    unsigned long long added = first->dlpi_adds - scan.loads_seen;
    int old_ones = added < (unsigned)count ? count - (int)added : 0;
    /* A new GPU library may also be what an older object's lazy slot will find. */
    if (objects_find(is_new_gpu_library, &(int){old_ones}).path) {
        log_exclusion();
        scan.uses_gpu = settings()->enabled;
        old_ones = 0;
    }
    pass->done = !scan.uses_gpu || pass->loads == first->dlpi_adds;
    pass->loads = first->dlpi_adds;
    if (pass->done) {
        scan.loads_seen = first->dlpi_adds;
        scan.late = pass->late;
    }
    if (pass->done && scan.uses_gpu) {
        BLOCK_SIGNALS();
        objects_find(rebind_if_new, &old_ones);
    }
    return 1;
}

static void update(bool late)
{
    KEEP_ERRNO();
    Dl_info unused;
    /* An object is listed before it is relocated. dladdr waits for another thread's dlopen. */
    for (struct pass pass = {.late = late};
         objects_iterate(look_at_new_objects, &pass) && !pass.done;)
        dladdr(&scan, &unused);
}

void bindings_check(void)
{
    update(true);
}

/* Every object's _init calls this weak symbol, which is there for gprof: after the relocation of
 * all that was loaded with it, and before its constructors. */
EXPORT void before_constructors(void) __asm__("__gmon_start__");
void before_constructors(void)
{
    if (!environ || !objects_use_glibc()) /* the C library has not been set up before that */
        return;
    update(false);
    process_before_constructors(__builtin_return_address(0));
}

/* Libraries' constructors come first, so no hook may count on this having run. */
__attribute__((constructor)) static void at_load(void)
{
    if (!objects_use_glibc())
        return;
    bindings_check();
    process_load(bindings_check);
}
