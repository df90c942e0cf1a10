#include "shim/interpose/runtime.h"

#include "shim/core/cards.h"
#include "shim/core/loaded/symbols.h"
#include "shim/interpose/gate.h"
#include "shim/start/deferral.h"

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

bool runtime_is_hooked(const char *name)
{
    return name[0] == 'c' &&
           (strcmp(name, HOOKS[0].symbol) == 0 || strcmp(name, HOOKS[1].symbol) == 0);
}

void *runtime_wrap(const char *name, void *real)
{
    return gate_stub(real, &HOOKS[strcmp(name, HOOKS[0].symbol) != 0], WAIT_NEVER);
}
