#include "shim/core/driver.h"

#include "common/settings/settings.h"
#include "common/system/host.h"
#include "common/system/teardown.h"
#include "shim/core/hook.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/core/state/lock.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#define QUOTE(name) #name

struct driver driver;

_Atomic int driver_call_holds;
THREAD_LOCAL struct hooked_call hooked_call;

static struct {
    _Atomic bool started_here;
    _Atomic bool bound;
    struct object replaced;
    _Atomic enum cause unseen_calls;
    struct object object;
    _Atomic bool pinned;
    int (*_Atomic next_open)(const char *path, int flags, ...); /* which may be another preload's */
    void (*_Atomic use_listener)(void);
} loaded;

bool driver_is_file(const char *path)
{
    return starts_with(file_name(path), "libcuda.so");
}

static void bind_object(const struct object *found, bool replaces)
{
    struct driver calls;
#define LOOK_UP(name)                                                         \
    calls.name = (__typeof__(calls.name))object_function(found, QUOTE(name)); \
    if (!calls.name)                                                          \
        return;
#define TRY(name, symbol, ...) calls.name = (__typeof__(calls.name))object_function(found, symbol);
    DRIVER_CALLS(LOOK_UP)
    OPTIONAL_CALLS(TRY)
    lock_take(LOCK_STATE);
    /* Of two threads' copies, the first stays. */
    if (!loaded.bound || (replaces && !loaded.replaced.path)) {
        loaded.replaced = loaded.object;
        driver = calls;
        loaded.object = *found;
        loaded.bound = true;
    }
    lock_release(LOCK_STATE);
}

bool driver_bind(const void *address)
{
    if (!loaded.bound) {
        struct object found = object_at(address);
        if (found.path && driver_is_file(found.path))
            bind_object(&found, false);
    }
    return driver_holds(address);
}

bool driver_is_bound(void)
{
    return loaded.bound;
}

void driver_pin(void)
{
    if (loaded.bound && !loaded.pinned) {
        object_pin((const void *)loaded.object.start);
        loaded.pinned = true;
    }
}

bool driver_open(const char *name, int flags)
{
    void *library = loaded.bound ? NULL : object_open(name, RTLD_LAZY | flags);
    return library ? driver_bind(symbol_in(library, "cuInit")) : loaded.bound;
}

/* The loader knows a file by its inode, so the copy is a memfd. That stays open: its number is in
 * the copy's name, which no other library may get. */
bool driver_replace(void)
{
    enum { CLOSE_ON_EXEC = 1 };
    int file = open(loaded.object.path, O_RDONLY | O_CLOEXEC);
    int copy = (int)syscall(SYS_memfd_create, DRIVER_SONAME, CLOSE_ON_EXEC);
    ssize_t sent = 0;
    while ((sent = sendfile(copy, file, NULL, INT32_MAX)) > 0)
        continue;
    close(file);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    void *library = sent == 0 ? object_open(path, RTLD_LAZY) : NULL;
    struct object found = object_at(library ? symbol_in(library, "cuInit") : NULL);
    /* An update may have put another driver under the same name. */
    if (!found.path ||
        (uintptr_t)object_function(&found, "cuInit") - found.base !=
            (uintptr_t)driver.cuInit - loaded.object.base ||
        found.end - found.start != loaded.object.end - loaded.object.start) {
        close(copy);
        return false;
    }
    bind_object(&found, true);
    return true;
}

void *driver_translate(void *function)
{
    return object_holds(&loaded.replaced, function)
               ? (char *)function - loaded.replaced.base + loaded.object.base
               : function;
}

/* The driver passes a mode only with O_CREAT, and any other value there does no harm. */
static int open_and_mark(const char *path, int flags, mode_t mode)
{
    int descriptor = loaded.next_open(path, flags, mode);
    if (descriptor >= 0)
        teardown_mark(descriptor);
    return descriptor;
}

static void take_open(const struct slot *slot)
{
    bool opens = strcmp(slot->name, "open") == 0 || strcmp(slot->name, "open64") == 0;
    void *real = opens ? symbols_named(slot->name).first : NULL;
    if (!real)
        return;
    loaded.next_open = (int (*)(const char *, int, ...))real;
    slot_write(slot, (void *)open_and_mark);
}

void driver_mark_files(void)
{
    object_each_slot(&loaded.object, take_open);
}

const struct object *driver_object(void)
{
    return &loaded.object;
}

bool driver_holds(const void *address)
{
    return loaded.bound && object_holds(&loaded.object, address);
}

void *driver_symbol(const char *name)
{
    return loaded.bound ? object_function(&loaded.object, name) : NULL;
}

int driver_attribute(int card, CUdevice_attribute attribute, int otherwise)
{
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, attribute, card) == CUDA_SUCCESS ? value : otherwise;
}

uint64_t driver_card_id(int card)
{
    CUuuid id = {0};
    if (driver.get_instance_uuid || driver.get_card_uuid)
        (driver.get_instance_uuid ? driver.get_instance_uuid : driver.get_card_uuid)(&id, card);
    return hash_bytes(HASH_START, &id, sizeof id);
}

/* The first version of cuDeviceGetUuid names the whole card, and the second a MIG instance. */
bool driver_is_mig_instance(int card)
{
    CUuuid whole;
    CUuuid instance;
    return driver.get_card_uuid && driver.get_card_uuid(&whole, card) == CUDA_SUCCESS &&
           driver.get_instance_uuid && driver.get_instance_uuid(&instance, card) == CUDA_SUCCESS &&
           memcmp(&whole, &instance, sizeof whole) != 0;
}

bool driver_shares_host_memory(int card)
{
    return driver_attribute(card, CU_DEVICE_ATTRIBUTE_INTEGRATED, 1) ||
           driver_attribute(card, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
                            0);
}

int driver_card_count(void)
{
    int count = 0;
    return driver.cuDeviceGetCount(&count) == CUDA_SUCCESS ? count : 0;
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
    return loaded.started_here;
}

void driver_set_started_here(bool started)
{
    loaded.started_here = started;
}

void driver_note_unseen_calls(enum cause reason)
{
    if (!atomic_exchange(&loaded.unseen_calls, reason))
        driver_announce_use();
}

void driver_listen_to_use(void (*listener)(void))
{
    loaded.use_listener = listener;
}

void driver_announce_use(void)
{
    if (loaded.use_listener && loaded.started_here)
        loaded.use_listener();
}

enum cause driver_unseen_calls(void)
{
    return loaded.unseen_calls;
}

bool driver_under_mps(void)
{
    enum { MPS_ENABLED = 133 }; /* CU_DEVICE_ATTRIBUTE_MPS_ENABLED, which older headers lack */
    int enabled = driver_attribute(0, (CUdevice_attribute)MPS_ENABLED, -1);
    return enabled < 0 ? host_has_mps_daemon() : enabled;
}
