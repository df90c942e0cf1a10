/* The loaded objects, and the loader's functions that the shim's own exports hide. */
#pragma once

#include "common/base.h"

#include <dlfcn.h>
#include <link.h>

typedef void *(*dlsym_function)(void *handle, const char *name);
typedef void *(*dlopen_function)(const char *name, int flags);

struct object {
    const char *path; /* "" for the main program, NULL for no object */
    uintptr_t base;
    uintptr_t start;
    uintptr_t end;
    const Elf64_Phdr *segments;
    size_t segment_count;
};

/* dl_iterate_phdr, which no fork interrupts; the other three are the fork handlers for that. */
int objects_iterate(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data);
void objects_before_fork(void);
void objects_after_fork(void);
void objects_reset_in_child(void);

/* Gives the first object, in the order of loading, for which `matches` is true. It runs under the
 * lock of dl_iterate_phdr, which the loader does not hold while constructors run. */
struct object objects_find(bool (*matches)(const struct object *object, void *data), void *data);

struct object object_at(const void *address);
struct object object_named(const char *file_prefix);
struct object object_main(void);
struct object object_libc(void);

static inline bool object_holds(const struct object *object, const void *address)
{
    return (uintptr_t)address >= object->start && (uintptr_t)address < object->end;
}

bool object_is_shim(const void *address);

/* Whether the shim was loaded before every other library, so that its constructor runs last. */
bool object_shim_is_first(void);

/* The first segment of this type that holds `address`, or any address if that is NULL. */
const Elf64_Phdr *object_segment(const struct object *object, uint32_t type, const void *address);

/* False in a musl program, where the shim only passes calls on. */
bool objects_use_glibc(void);

/* Like glibc's own dlsym, but leaves no error behind. RTLD_NEXT means after the shim. */
void *symbol_in(void *handle, const char *name);

/* `name` as the object at `address` and its dependencies define it. */
void *symbol_near(const void *address, const char *name);

/* Keeps the object at `address` loaded for good. */
void object_pin(const void *address);

/* dlopen without the shim's hook. It leaves no error behind. */
void *object_open(const char *path, int flags);
