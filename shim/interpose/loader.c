#include "shim/interpose/loader.h"

#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/interpose/gate.h"
#include "shim/interpose/hooks.h"
#include "shim/interpose/runtime.h"
#include "shim/start/early.h"
#include "shim/wait/opencl.h"

#include <errno.h>

static dlsym_function next_dlsym(void)
{
    static void *_Atomic next;
    return (dlsym_function)symbol_after_shim(&next, "dlsym");
}

static bool is_driver_name(const char *name)
{
    return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z';
}

/* Whether the shim's export is the only definition that `caller` could find. */
static bool only_shim_defines(const char *name, const void *caller)
{
    return object_is_shim(symbol_in(RTLD_DEFAULT, name)) && !symbol_in(RTLD_NEXT, name) &&
           !symbol_near(caller, name);
}

/* Fails as the look-up would have without the shim's exports, dlerror included. */
static void *look_up_absent(void *handle, const char *name)
{
    (void)handle;
    void *volatile nothing = libc_dlsym()(RTLD_NEXT, name); /* volatile: no tail call */
    return nothing;
}

static void *wrap_opencl(const char *name, void *real)
{
    const struct hook *hook = opencl_hook(name);
    if (!hook)
        return real;
    object_pin(real);
    return gate_stub(real, hook, WAIT_NEVER);
}

static void *look_up_and_wrap(void *handle, const char *name)
{
    void *symbol = next_dlsym()(handle, name);
    if (object_is_shim(symbol))
        return only_shim_defines(name, NULL) ? look_up_absent(handle, name) : symbol;
    if (!symbol || !settings()->enabled)
        return symbol;
    int saved_errno = errno;
    if (opencl_is_hooked(name))
        symbol = wrap_opencl(name, symbol);
    else if (!is_driver_name(name))
        symbol = runtime_wrap(name, symbol);
    else if (driver_bind(symbol))
        symbol = hooks_wrap(name, symbol);
    else if (driver_bind(symbol_in(handle, name)))
        driver_note_unseen_calls("another library interposes on the driver");
    errno = saved_errno;
    return symbol;
}

dlsym_function loader_route_dlsym(void *handle, const char *name, const void *caller)
{
    if (!is_driver_name(name) && !runtime_is_hooked(name) && !opencl_is_hooked(name))
        return next_dlsym();
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        return look_up_and_wrap;

    /* These searches reach the shim's exports, which are gated already. */
    int saved_errno = errno;
    const char *path = object_at(caller).path;
    bool meets_shim = handle == RTLD_DEFAULT || (path && !*path);
    bool absent = meets_shim && only_shim_defines(name, caller);
    errno = saved_errno;
    return absent ? look_up_absent : next_dlsym();
}

/* A constructor or destructor holds the loader's lock, and may call CUDA and so wait for one of the
 * shim's threads. So whatever may need that lock on such a thread comes first. cuInit does need it.
 * Retain was not seen to, and an early start, whose point is to overlap imports, relies on that. */
static void before_loader_runs_code(const void *caller, bool bypasses_gate)
{
    if (!(early_is_pending() || cards_any_pending()) || driver_holds(caller))
        return;
    early_wait();
    if (bypasses_gate || !early_was_begun())
        cards_wait_all("the loader");
}

dlopen_function loader_route_dlopen(const char *name, int flags, const void *caller)
{
    static void *_Atomic next;
    if (name && !(flags & RTLD_NOLOAD) && !driver_is_file(name)) {
        if (flags & RTLD_DEEPBIND)
            driver_note_unseen_calls("a library was opened with RTLD_DEEPBIND");
        before_loader_runs_code(caller, flags & RTLD_DEEPBIND);
    }
    return (dlopen_function)symbol_after_shim(&next, "dlopen");
}

EXPORT int dlclose(void *handle)
{
    static void *_Atomic next;
    before_loader_runs_code(__builtin_return_address(0), false);
    int result = ((int (*)(void *))symbol_after_shim(&next, "dlclose"))(handle);
    runtime_forget_bindings();
    return result;
}

/* Without this, any preload stops a program that was built with gcc's AddressSanitizer. */
EXPORT const char *asan_default_options(void) __asm__("__asan_default_options");
const char *asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
