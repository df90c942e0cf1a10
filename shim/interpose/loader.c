/* The hooks on dlsym, dlopen and dlclose. dlsym and dlopen act for whoever calls them (RTLD_NEXT,
 * $ORIGIN). So each is an assembly stub that asks its router here where to go, and jumps there with
 * the caller's return address. */
#include "common/elf/elf_file.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/interpose/bindings.h"
#include "shim/interpose/gate.h"
#include "shim/kernels/ahead.h"
#include "shim/memory/pinned.h"
#include "shim/python/python.h"
#include "shim/start/early.h"
#include "shim/track/streams.h"
#include "shim/track/usage.h"

static struct {
    void *_Atomic dlsym, *_Atomic dlopen, *_Atomic dlclose, *_Atomic dladdr, *_Atomic dladdr1;
} next;

/* A sanitizer calls dlsym to set up its own dl_iterate_phdr, so with glibc that is not used. */
static void *next_function(void *_Atomic *cache, const char *name)
{
    if (!*cache && objects_use_glibc())
        *cache = symbol_in(RTLD_NEXT, name);
    return symbol_after_shim(cache, name);
}

#define REAL(name) ((__typeof__(name) *)next_function(&next.name, #name))

static void let_calls_pass_unseen(enum cause reason)
{
    driver_note_unseen_calls(reason);
    early_wait();
    cards_wait_all(cause_text(reason));
}

static void *look_up_and_wrap(void *handle, const char *name)
{
    void *symbol = REAL(dlsym)(handle, name);
    if (!symbol)
        return NULL;
    KEEP_ERRNO();
    void *stub = bindings_wrap(name, symbol);
    if (stub == symbol && is_driver_name(name) && !driver_holds(symbol) &&
        driver_bind(symbol_in(handle, name)))
        let_calls_pass_unseen(CAUSE_DRIVER_INTERPOSED);
    return stub;
}

static THREAD_LOCAL void *found_near_caller;

static void *give_found(void *handle, const char *name)
{
    (void)handle;
    return bindings_wrap(name, found_near_caller);
}

/* What these two find depends on who asks, so the shim can ask in the caller's place only where the
 * answer is sure to be the same. Pinned memory needs the shim's answer, so there it is enough that
 * RTLD_NEXT has only one definition to find. */
static dlsym_function route_search(void *handle, const char *name, const void *caller)
{
    bool asks = handle == RTLD_DEFAULT || (pinned_is_used() && symbols_named(name).count == 1);
    if (asks && symbol_in(handle, name))
        return look_up_and_wrap;
    found_near_caller = asks ? symbol_near(caller, name) : NULL;
    if (found_near_caller)
        return give_found;
    const char *path = object_at(caller).path;
    bool finds_nothing = handle == RTLD_DEFAULT && !(path && *path);
    if (!finds_nothing && driver_bind((void *)object_named("libcuda.so").start) &&
        driver_symbol(name))
        let_calls_pass_unseen(CAUSE_DRIVER_SEARCHED);
    return REAL(dlsym);
}

dlsym_function loader_route_dlsym(void *handle, const char *name, const void *caller)
{
    python_see_lookup(name);
    if (driver_is_bound() && !driver_holds(caller))
        bindings_check();
    if (!bindings_concern(name) || !settings()->enabled)
        return REAL(dlsym);
    KEEP_ERRNO();
    early_renew_driver();
    if (usage_is_observed())
        streams_see_lookup(caller);
    bool searches = handle == RTLD_DEFAULT || handle == RTLD_NEXT;
    return searches ? route_search(handle, name, caller) : look_up_and_wrap;
}

static const char *loaded_path(const char *name)
{
    return object_named(name).path;
}

/* A constructor or destructor runs under the loader's lock, and may call CUDA and so wait for one
 * of the shim's threads, which may need that lock. So those threads finish first. An early start is
 * there to overlap imports: it goes on beside a library whose file shows no such constructor. */
static void before_loader_runs_code(const char *library, const void *caller)
{
    if (!(early_is_pending() || cards_any_pending() || ahead_is_pending()) || driver_holds(caller))
        return;
    KEEP_ERRNO();
    early_wait();
    bool may_need_cuda = !library || constructors_may_need_cuda(library, loaded_path);
    if (may_need_cuda || !early_was_begun())
        cards_wait_all("the loader");
    if (may_need_cuda)
        ahead_pause(0);
}

static void *open_renewed_driver(const char *name, int flags)
{
    (void)name;
    return object_open(early_renew_driver(), flags);
}

dlopen_function loader_route_dlopen(const char *name, int flags, const void *caller)
{
    if (name && driver_is_file(name) && early_renew_driver())
        return open_renewed_driver;
    if (name && !(flags & RTLD_NOLOAD) && !driver_is_file(name)) {
        if (flags & RTLD_DEEPBIND) {
            let_calls_pass_unseen(CAUSE_DEEPBIND);
            bindings_pin();
        }
        before_loader_runs_code(name, caller);
    }
    return REAL(dlopen);
}

EXPORT int dlclose(void *handle)
{
    before_loader_runs_code(NULL, __builtin_return_address(0));
    bindings_pin();
    ahead_hold();
    int result = REAL(dlclose)(handle);
    ahead_release();
    return result;
}

/* What the program would have had in the place of one of the shim's stubs or wrappers. */
static const void *behind_shim(const void *address)
{
    Dl_info own = {0};
    if (!object_is_shim(address))
        return address;
    const void *function = gate_real(address);
    if (function == address && REAL(dladdr)(address, &own) && own.dli_saddr == address &&
        !starts_with(own.dli_sname, "gpufast_"))
        function = symbols_named(own.dli_sname).after_shim;
    return function ? function : address;
}

/* Programs find the driver's file, and the C library's, by the address of a function. */
EXPORT int dladdr(const void *address, Dl_info *info)
{
    return REAL(dladdr)(behind_shim(address), info);
}

EXPORT int dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
    return REAL(dladdr1)(behind_shim(address), info, extra, flags);
}

/* Without this, any preload stops a program that was built with gcc's AddressSanitizer. */
EXPORT const char *asan_default_options(void) __asm__("__asan_default_options");
const char *asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
