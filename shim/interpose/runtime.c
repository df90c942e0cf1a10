#include "shim/interpose/runtime.h"

#include "shim/core/objects.h"
#include "shim/interpose/gate.h"
#include "shim/start/deferral.h"

#include <errno.h>

enum { CUDA_ERROR_INSUFFICIENT_DRIVER = 35 };

static _Atomic unsigned current_generation;

void runtime_forget_bindings(void)
{
    current_generation++;
}

/* A process may hold several runtimes, so each calling object has its own binding. */
struct binding {
    struct object caller;
    unsigned generation;
    union runtime runtime;
};

static THREAD_LOCAL struct binding bindings[3];
static THREAD_LOCAL unsigned bindings_made;

/* What the loader would have bound `name` to for this caller, without the shim. */
static void *definition_for(const void *caller, const char *name)
{
    void *next = symbol_in(RTLD_NEXT, name);
    struct object owner = object_at(next);
    if (next && !object_holds(&owner, symbol_near(next, "cudaRuntimeGetVersion")))
        return next; /* a later interposer */
    void *own = symbol_near(caller, name);
    return own ? own : next;
}

/* A tail call shows a caller that knows no runtime. Then any loaded one has to do. */
static void *any_definition(const char *name)
{
    static const char SONAMES[][20] = {"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0",
                                       "libcudart.so.10.2", "libcudart.so"};
    for (size_t i = 0; i < COUNT_OF(SONAMES); i++) {
        void *library = object_open(SONAMES[i], RTLD_LAZY | RTLD_NOLOAD);
        if (library)
            return symbol_in(library, name);
    }
    return NULL;
}

static union runtime find_runtime(const void *caller)
{
    union runtime runtime;
    for (int i = 0; i < RUNTIME_FUNCTIONS; i++) {
        void *found = definition_for(caller, RUNTIME_NAMES[i]);
        runtime.functions[i] = found ? found : any_definition(RUNTIME_NAMES[i]);
    }
    /* An interposer would see the refusal, so it gets the plain call. */
    struct object owner = object_at(runtime.functions[RUNTIME_SET_DEVICE]);
    for (int i = RUNTIME_HOOKED; i < RUNTIME_FUNCTIONS; i++)
        if (!object_holds(&owner, runtime.functions[i]))
            runtime.functions[i] = NULL;
    return runtime;
}

static union runtime runtime_for(const void *caller)
{
    unsigned generation = current_generation;
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (object_holds(&bindings[i].caller, caller) && bindings[i].generation == generation)
            return bindings[i].runtime;
    int saved_errno = errno;
    struct binding found = {object_at(caller), generation, find_runtime(caller)};
    if (found.runtime.set_device)
        bindings[bindings_made++ % COUNT_OF(bindings)] = found;
    errno = saved_errno;
    return found.runtime;
}

static int set_device_for(const void *caller, int card)
{
    union runtime runtime = runtime_for(caller);
    return runtime.set_device ? deferral_set_device(&runtime, card)
                              : CUDA_ERROR_INSUFFICIENT_DRIVER;
}

static int set_flags_for(const void *caller, unsigned flags)
{
    union runtime runtime = runtime_for(caller);
    return runtime.set_device_flags ? deferral_set_flags(&runtime, flags)
                                    : CUDA_ERROR_INSUFFICIENT_DRIVER;
}

EXPORT int cudaSetDevice(int card)
{
    return set_device_for(__builtin_return_address(0), card);
}

EXPORT int cudaSetDeviceFlags(unsigned flags)
{
    return set_flags_for(__builtin_return_address(0), flags);
}

static int looked_up_set_device(int card)
{
    return set_device_for((const void *)hooked_call.next, card);
}

static int looked_up_set_flags(unsigned flags)
{
    return set_flags_for((const void *)hooked_call.next, flags);
}

bool runtime_is_hooked(const char *name)
{
    return name[0] == 'c' && (strcmp(name, RUNTIME_NAMES[RUNTIME_SET_DEVICE]) == 0 ||
                              strcmp(name, RUNTIME_NAMES[RUNTIME_SET_DEVICE_FLAGS]) == 0);
}

void *runtime_wrap(const char *name, void *real)
{
    /* An interposer that looks up the runtime must get the runtime, not be called again. */
    if (definition_for(real, name) != real)
        return real;
    static const struct hook HOOKS[] = {HOOK("", looked_up_set_device),
                                        HOOK("", looked_up_set_flags)};
    return gate_stub(real, &HOOKS[strcmp(name, RUNTIME_NAMES[RUNTIME_SET_DEVICE]) != 0],
                     WAIT_NEVER);
}
