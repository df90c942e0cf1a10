/* The dynamic symbols of loaded objects, read in memory. Unlike dlsym, this does not wait for a
 * dlopen in another thread, run a constructor, or free dlerror's message. */
#pragma once

#include "common/causes.h"
#include "shim/core/loaded/objects.h"

/* A number, or the address of a table, from the dynamic section. 0 or NULL if it has none. */
uint64_t object_number(const struct object *object, int64_t tag);
const void *object_table(const struct object *object, int64_t tag);

/* Whether one of the object's dynamic names ends with `name`. */
bool object_mentions(const struct object *object, const char *name);

/* Whether it needs a library whose name starts with `prefix`. */
bool object_needs(const struct object *object, const char *prefix);

/* Its DT_RUNPATH or DT_RPATH, or NULL. */
const char *object_search_path(const struct object *object);

/* Calls `visit` until it gives true, with each folder of such a list in `folder`, which has room
 * for PATH_MAX and ends with a slash. $ORIGIN is the folder of `owner`. */
bool search_path_each(const char *list, const char *owner, char *folder,
                      bool (*visit)(char *folder));

/* The function that the object itself defines under this name, or NULL. */
void *object_function(const struct object *object, const char *name);

/* Changes the object's symbol, so that the loader binds every later reference to `function`.
 * Returns false if the table cannot be written. One thread at a time. */
bool object_redirect(const struct object *object, const char *name, const void *function);

struct definitions {
    int count;        /* of objects that define the name, as anything */
    int first_place;  /* of the first of them, in the order of loading */
    void *first;      /* NULL unless it is a function */
    void *after_shim; /* the function that one of the shim's exports hides */
};

struct definitions symbols_named(const char *name);

/* That function, remembered in `*cache`. */
void *symbol_after_shim(void *_Atomic *cache, const char *name);

/* Why the program's dlsym calls may not reach the shim, or CAUSE_NONE. */
enum cause symbols_why_dlsym_is_unseen(void);

/* Calls `visit` for each word that the loader fills with another object's symbol. `lazy` says that
 * it has yet to: the slot still leads to the object's own PLT. */
struct slot {
    const struct object *object;
    const char *name;
    void **address;
    bool lazy;
};
void object_each_slot(const struct object *object, void (*visit)(const struct slot *slot));

/* Gives false where the page cannot be made writable. */
bool slot_write(const struct slot *slot, void *value);

/* The shim's own calls go straight to the C library. A preload, or the program, may wrap any of
 * its functions, and may not be set up when the shim runs, or may take the loader's lock. Call
 * this before the shim's first file or signal call. It takes the lock of dl_iterate_phdr. */
void own_calls_bind(void);
