#include "shim/core/driver.h"

#include "common/policy/sync_policy.h"
#include "common/system/host.h"
#include "shim/core/hook.h"
#include "shim/core/objects.h"
#include "shim/core/state/config.h"
#include "shim/core/state/lock.h"

#define QUOTE(name) #name

struct driver driver;

_Atomic int driver_call_holds;
THREAD_LOCAL struct hooked_call hooked_call;

static _Atomic bool started_here;
static const char *_Atomic unseen_calls;
static _Atomic bool bound;
static void *_Atomic handle;
static struct object object;

bool driver_is_file(const char *path)
{
    return starts_with(file_name(path), "libcuda.so");
}

/* Talks to the loader before it takes the lock, since a constructor may come here too. */
static bool bind_handle(void *library)
{
    struct driver calls;
#define LOOK_UP(name)                                                     \
    calls.name = (__typeof__(calls.name))symbol_in(library, QUOTE(name)); \
    if (!calls.name)                                                      \
        return false;
    DRIVER_CALLS(LOOK_UP)
#undef LOOK_UP
    calls.record_context_event =
        (CUresult(*)(CUcontext, CUevent))symbol_in(library, "cuCtxRecordEvent");
    struct object found = object_at((const void *)calls.cuInit);
    handle = library;
    lock_take(LOCK_STATE);
    if (!bound) {
        driver = calls;
        object = found;
        bound = true;
    }
    lock_release(LOCK_STATE);
    return true;
}

/* The handle is never closed: the runtime closes the driver after a failed start, and the gates
 * keep pointers into it. */
static bool bind_file(const char *path, int flags)
{
    void *library = object_open(path, RTLD_LAZY | flags);
    return library && bind_handle(library);
}

bool driver_bind(const void *address)
{
    if (!bound) {
        const char *path = object_at(address).path;
        if (path && driver_is_file(path))
            bind_file(path, RTLD_NOLOAD);
    }
    return driver_holds(address);
}

bool driver_open(int flags)
{
    return bound || bind_file(DRIVER_SONAME, flags);
}

bool driver_holds(const void *address)
{
    return bound && object_holds(&object, address);
}

void *driver_symbol(const char *name)
{
    return handle ? symbol_in(handle, name) : NULL;
}

int driver_attribute(int card, CUdevice_attribute attribute, int otherwise)
{
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, attribute, card) == CUDA_SUCCESS ? value : otherwise;
}

void driver_apply_sync_policy(int card)
{
    unsigned flags = 0;
    int active = 0;
    if (sync_policy_of(settings(), card) == SYNC_APP ||
        driver.cuDevicePrimaryCtxGetState(card, &flags, &active) != CUDA_SUCCESS)
        return;
    unsigned wanted = sync_context_flags(settings(), card, flags);
    if (wanted != flags)
        driver.cuDevicePrimaryCtxSetFlags(card, wanted & ~(unsigned)CU_CTX_MAP_HOST);
}

bool driver_started_here(void)
{
    return started_here;
}

void driver_set_started_here(bool started)
{
    started_here = started;
}

void driver_note_unseen_calls(const char *reason)
{
    unseen_calls = reason;
}

const char *driver_unseen_calls(void)
{
    return unseen_calls;
}

bool driver_under_mps(void)
{
    enum { MPS_ENABLED = 133 }; /* CU_DEVICE_ATTRIBUTE_MPS_ENABLED, which older headers lack */
    int enabled = driver_attribute(0, (CUdevice_attribute)MPS_ENABLED, -1);
    return enabled < 0 ? host_has_mps_daemon() : enabled;
}
