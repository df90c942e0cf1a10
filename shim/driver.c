#include "driver.h"

#include "hooks.h"
#include "host.h"
#include "objects.h"

#include <pthread.h>

#define QUOTE(name) #name

struct driver driver;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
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
    hooks_locate();

    pthread_mutex_lock(&lock);
    if (!bound) {
        driver = calls;
        object = found;
        bound = true;
    }
    pthread_mutex_unlock(&lock);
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
    return symbol_in(handle, name);
}

int driver_attribute(int card, CUdevice_attribute attribute, int otherwise)
{
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, attribute, card) == CUDA_SUCCESS ? value : otherwise;
}

bool driver_under_mps(void)
{
    enum { MPS_ENABLED = 133 }; /* CU_DEVICE_ATTRIBUTE_MPS_ENABLED, which older headers lack */
    int enabled = driver_attribute(0, (CUdevice_attribute)MPS_ENABLED, -1);
    return enabled < 0 ? host_has_mps_daemon() : enabled;
}
