/* The driver's and OpenCL's names that the library exports, for callers that are linked to them. */
#include "shim/core/driver.h"
#include "shim/core/objects.h"
#include "shim/core/state/config.h"
#include "shim/interpose/gate.h"
#include "shim/interpose/hooks.h"
#include "shim/lifecycle/process.h"
#include "shim/start/early.h"
#include "shim/wait/opencl.h"

#include <errno.h>
#include <stdatomic.h>

/* In a row, not as an array of pointers: those would cost every process 700 relocations. */
static const char NAMES[] =
#define DRIVER_EXPORT(name) #name "\0"
#include "driver_exports.h"
#define OPENCL_EXPORT(name, watcher, position) #name "\0"
#include "shim/wait/opencl_calls.h"
    ;

static void *_Atomic targets[GATE_EXPORTS];

static void *bind(const char *name, void *real)
{
    if (real && !driver_bind(real))
        object_pin(real); /* another interposer */
    return real && settings()->enabled ? hooks_wrap(name, real) : real;
}

/* The first call binds every export, so that later ones need not take the loader's lock. */
static void bind_all(void)
{
    bool loaded = driver_open(RTLD_NOLOAD);
    unsigned index = 0;
    for (const char *name = NAMES; name[1] == 'u'; name += strlen(name) + 1) {
        void *real = symbol_in(RTLD_NEXT, name);
        targets[index++] = bind(name, real || !loaded ? real : driver_symbol(name));
    }
}

static CUresult no_driver(void)
{
    return CUDA_ERROR_NOT_INITIALIZED;
}

static void *resolve(unsigned index, const void *caller)
{
    static atomic_flag tried_all = ATOMIC_FLAG_INIT;
    const char *name = NAMES;
    for (unsigned i = 0; i < index; i++)
        name += strlen(name) + 1;
    bool opencl = name[1] == 'l';
    if (!opencl && !atomic_flag_test_and_set(&tried_all))
        bind_all();
    if (targets[index])
        return targets[index];
    void *real = symbol_in(RTLD_NEXT, name);
    if (!real) {
        real = symbol_near(caller, name);
        if (real && !(opencl ? starts_with(file_name(object_at(real).path), "libOpenCL")
                             : driver_bind(real)))
            return real; /* a private namesake, good for this caller alone */
    }
    if (!opencl) {
        targets[index] = bind(name, real || !driver_open(RTLD_NOLOAD) ? real : driver_symbol(name));
        return targets[index];
    }
    if (!real) /* a tail call shows a caller that knows no loader */
        real = symbol_in(object_open("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
    if (!real || object_is_shim(real))
        return NULL;
    object_pin(real);
    targets[index] = gate_stub(real, opencl_hook(name), WAIT_NEVER);
    return targets[index];
}

/* Called by the exported stubs. Gives the function to jump to. */
any_function exports_enter(unsigned index, const void *caller);
any_function exports_enter(unsigned index, const void *caller)
{
    int saved_errno = errno;
    index -= GATE_POOL_SIZE;
    void *target = targets[index] ? targets[index] : resolve(index, caller);
    /* cuInit is not exported, so a program linked with -lcuda shows its start only now. */
    if (early_was_begun())
        early_admits(true);
    else
        process_notice_driver();
    errno = saved_errno;
    return target ? (any_function)target : (any_function)no_driver;
}
