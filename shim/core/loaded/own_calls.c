#include "shim/core/loaded/own_calls.h"

#include "shim/core/loaded/symbols.h"

#include <sys/syscall.h>
#include <unistd.h>

static struct object libc;
static _Atomic bool bound;

/* The linker sends the shim's own calls of these here, and not to the ones that the shim exports.
 */
int own_close(int descriptor) __asm__("__wrap_close");
int own_getppid(void) __asm__("__wrap_getppid");
int own_setpgid(int pid, int group) __asm__("__wrap_setpgid");
int own_setsid(void) __asm__("__wrap_setsid");

int own_close(int descriptor)
{
    return (int)syscall(SYS_close, descriptor);
}

int own_getppid(void)
{
    return (int)syscall(SYS_getppid);
}

int own_setpgid(int pid, int group)
{
    return (int)syscall(SYS_setpgid, pid, group);
}

int own_setsid(void)
{
    return (int)syscall(SYS_setsid);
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
