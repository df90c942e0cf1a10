#include "shim/core/loaded/own_calls.h"

#include "shim/core/loaded/symbols.h"

#include <sys/syscall.h>
#include <unistd.h>

static struct object libc;
static _Atomic bool bound;

/* For the shim's own close, which the linker sends here and not to the one that the shim exports.
 */
int own_close(int descriptor) __asm__("__wrap_close");
int own_close(int descriptor)
{
    return (int)syscall(SYS_close, descriptor);
}

static void bind_slot(const struct slot *slot)
{
    /* An allocator or a sanitizer must see these, whoever calls them. */
    static const char SHARED[][12] = {"malloc",   "calloc", "realloc", "free",
                                      "strdup",   "mmap",   "munmap",  "mprotect",
                                      "pthread_", "dl",     "__cxa",   "__register"};
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        if (starts_with(slot->name, SHARED[i]))
            return;
    void *own = object_function(&libc, slot->name);
    if (own && *slot->address != own)
        slot_write(slot, own);
}

static bool bind_if_shim(const struct object *object, void *unused)
{
    (void)unused;
    if (!bound && object_is_shim((const void *)object->start)) {
        libc = object_libc();
        object_each_slot(object, bind_slot);
        bound = true;
    }
    return bound;
}

void own_calls_bind(void)
{
    if (!bound)
        objects_find(bind_if_shim, NULL);
}
