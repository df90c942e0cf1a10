#include "shim/core/objects.h"

#include <link.h>

#if defined(__x86_64__)
#define OLDEST_DLSYM "GLIBC_2.2.5"
#else
#define OLDEST_DLSYM "GLIBC_2.17"
#endif

struct search {
    const void *address;
    struct object found;
};

static int match_object(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    struct object object = {info->dlpi_name, UINTPTR_MAX, 0};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (start < object.start)
            object.start = start;
        object.end = start + segment->p_memsz;
    }
    if (!object_holds(&object, search->address))
        return 0;
    search->found = object;
    return 1;
}

struct object object_at(const void *address)
{
    struct search search = {.address = address};
    dl_iterate_phdr(match_object, &search);
    return search.found;
}

bool object_is_shim(const void *address)
{
    /* The linker defines these two at the ends of this object. */
    extern const char shim_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    extern const char shim_end[] __asm__("_end") __attribute__((visibility("hidden")));
    struct object shim = {NULL, (uintptr_t)shim_start, (uintptr_t)shim_end};
    return object_holds(&shim, address);
}

const char *objects_why_dlsym_is_unseen(void)
{
    return object_is_shim(symbol_in(RTLD_DEFAULT, "dlsym"))
               ? NULL
               : "another library's dlsym comes before the shim's";
}

dlsym_function libc_dlsym(void)
{
    static void *_Atomic found;
    if (!found)
        found = dlvsym(RTLD_NEXT, "dlsym", OLDEST_DLSYM);
    return (dlsym_function)found;
}

void *symbol_in(void *handle, const char *name)
{
    void *symbol = libc_dlsym()(handle, name);
    if (!symbol)
        dlerror();
    return symbol;
}

void *symbol_after_shim(void *_Atomic *cache, const char *name)
{
    if (!*cache)
        *cache = symbol_in(RTLD_NEXT, name);
    return *cache;
}

void *object_open(const char *path, int flags)
{
    static void *_Atomic next;
    void *handle = ((dlopen_function)symbol_after_shim(&next, "dlopen"))(path, flags);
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
    static void *_Atomic next;
    const char *path = object_at(address).path;
    void *handle = path && *path ? object_open(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return NULL;
    void *symbol = symbol_in(handle, name);
    ((int (*)(void *))symbol_after_shim(&next, "dlclose"))(handle);
    return object_is_shim(symbol) ? NULL : symbol;
}
