/* The loaded objects, and the loader's functions that the shim's own exports hide. */
#ifndef GPUFAST_OBJECTS_H
#define GPUFAST_OBJECTS_H

#include "common/base.h"

#include <dlfcn.h>

typedef void *(*dlsym_function)(void *handle, const char *name);
typedef void *(*dlopen_function)(const char *name, int flags);

struct object {
    const char *path; /* "" for the main program, NULL where the address is in no object */
    uintptr_t start;
    uintptr_t end;
};

struct object object_at(const void *address);

static inline bool object_holds(const struct object *object, const void *address)
{
    return (uintptr_t)address >= object->start && (uintptr_t)address < object->end;
}

bool object_is_shim(const void *address);

/* Why the program's dlsym calls may not reach the shim, or NULL. */
const char *objects_why_dlsym_is_unseen(void);

/* The C library's own dlsym, past every interposer. */
dlsym_function libc_dlsym(void);

/* Like dlsym, but leaves no error behind. RTLD_NEXT means after the shim. */
void *symbol_in(void *handle, const char *name);

/* `name` as the object at `address` and its dependencies define it. Never the shim's. */
void *symbol_near(const void *address, const char *name);

/* The definition that follows the shim's, remembered in `*cache`. */
void *symbol_after_shim(void *_Atomic *cache, const char *name);

/* Keeps the object at `address` loaded for good. */
void object_pin(const void *address);

/* dlopen without the shim's hook. It leaves no error behind. */
void *object_open(const char *path, int flags);

#endif
