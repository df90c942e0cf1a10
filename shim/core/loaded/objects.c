#include "shim/core/loaded/objects.h"

#include <gnu/libc-version.h>
#include <sched.h>
#include <sys/auxv.h>

#pragma weak gnu_get_libc_version

#if defined(__x86_64__)
#define OLDEST_DLSYM "GLIBC_2.2.5"
#else
#define OLDEST_DLSYM "GLIBC_2.17"
#endif

/* A forked child gets the lock of dl_iterate_phdr as it is, and would wait for it in dlopen for
 * ever. So the shim's walks and forks keep out of each other's way. */
static struct {
    _Atomic int walks;
    _Atomic int forks;
} under_way;
static THREAD_LOCAL struct {
    int walks;
    int forks;
} own;

/* Not for ever: the other thread may be waiting for a lock of the program's that this one holds. */
static bool yields_until(int64_t *deadline)
{
    *deadline = *deadline ? *deadline : now_ns() + 1000000000;
    sched_yield();
    return now_ns() < *deadline;
}

int objects_iterate(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data)
{
    bool first = !own.walks++;
    under_way.walks++;
    for (int64_t deadline = 0, waits = first; waits && under_way.forks > own.forks;
         under_way.walks++) {
        under_way.walks--;
        waits = yields_until(&deadline);
    }
    int result = dl_iterate_phdr(callback, data);
    under_way.walks--;
    own.walks--;
    return result;
}

void objects_before_fork(void)
{
    own.forks++;
    under_way.forks++;
    for (int64_t deadline = 0; under_way.walks > own.walks && yields_until(&deadline);)
        continue;
}

void objects_after_fork(void)
{
    under_way.forks--;
    own.forks--;
}

void objects_reset_in_child(void)
{
    under_way.forks = --own.forks;
    under_way.walks = own.walks;
}

struct search {
    bool (*matches)(const struct object *object, void *data);
    void *data;
    struct object found;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    struct object object = {info->dlpi_name, info->dlpi_addr, UINTPTR_MAX, 0,
                            info->dlpi_phdr, info->dlpi_phnum};
    for (size_t i = 0; i < object.segment_count; i++) {
        const Elf64_Phdr *segment = &object.segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        uintptr_t start = object.base + segment->p_vaddr;
        object.start = MIN(object.start, start);
        object.end = start + segment->p_memsz;
    }
    if (!search->matches(&object, search->data))
        return 0;
    search->found = object;
    return 1;
}

struct object objects_find(bool (*matches)(const struct object *object, void *data), void *data)
{
    struct search search = {.matches = matches, .data = data};
    objects_iterate(visit, &search);
    return search.found;
}

static bool holds(const struct object *object, void *address)
{
    return object_holds(object, address);
}

struct object object_at(const void *address)
{
    return objects_find(holds, (void *)address);
}

static bool is_named(const struct object *object, void *prefix)
{
    return starts_with(file_name(object->path), prefix);
}

struct object object_named(const char *file_prefix)
{
    return objects_find(is_named, (void *)file_prefix);
}

struct object object_main(void)
{
    return object_named("");
}

bool object_is_shim(const void *address)
{
    /* The linker defines these two at the ends of this object. */
    extern const char shim_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    extern const char shim_end[] __asm__("_end") __attribute__((visibility("hidden")));
    struct object shim = {.start = (uintptr_t)shim_start, .end = (uintptr_t)shim_end};
    return object_holds(&shim, address);
}

static bool is_library(const struct object *object, void *unused)
{
    (void)unused;
    return *object->path && object->start != getauxval(AT_SYSINFO_EHDR);
}

bool object_shim_is_first(void)
{
    return object_is_shim((const void *)objects_find(is_library, NULL).start);
}

struct object object_libc(void)
{
    return object_at((const void *)gnu_get_libc_version);
}

const Elf64_Phdr *object_segment(const struct object *object, uint32_t type, const void *address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == type &&
            (!address || (uintptr_t)address - object->base - segment->p_vaddr < segment->p_memsz))
            return segment;
    }
    return NULL;
}

bool objects_use_glibc(void)
{
    return gnu_get_libc_version != NULL;
}

void *symbol_in(void *handle, const char *name)
{
    static void *_Atomic libc_dlsym;
    if (!libc_dlsym)
        libc_dlsym = dlvsym(RTLD_NEXT, "dlsym", OLDEST_DLSYM);
    if (!libc_dlsym) /* the shim was itself opened with dlopen, and so comes after the C library */
        libc_dlsym = dlvsym(RTLD_DEFAULT, "dlsym", OLDEST_DLSYM);
    void *symbol = ((dlsym_function)libc_dlsym)(handle, name);
    if (!symbol)
        dlerror();
    return symbol;
}

void *object_open(const char *path, int flags)
{
    void *handle = ((dlopen_function)symbol_in(RTLD_NEXT, "dlopen"))(path, flags);
    if (!handle)
        dlerror();
    return handle;
}

void object_pin(const void *address)
{
    object_open(object_at(address).path, RTLD_LAZY | RTLD_NOLOAD);
}

void *symbol_near(const void *address, const char *name)
{
    const char *path = object_at(address).path;
    void *handle = path && *path ? object_open(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return NULL;
    void *symbol = symbol_in(handle, name);
    ((int (*)(void *))symbol_in(RTLD_NEXT, "dlclose"))(handle);
    return symbol;
}
