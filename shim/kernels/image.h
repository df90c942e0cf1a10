/* An image is a fat binary that a program gives to cuLibraryLoadData or cuModuleLoadData. One that
 * lies in a loaded file has a name that another process can find it by: the file and an offset. */
#pragma once

#include "common/base.h"

enum image_call {
    LOADS_LIBRARY,
    LOADS_PRESERVED_LIBRARY, /* with the option CU_LIBRARY_BINARY_IS_PRESERVED */
    LOADS_MODULE
};

struct image {
    char file[512];  /* as the loader has it: "" is the program */
    uint64_t offset; /* from the file's load address */
    uint64_t digest; /* of the file's inode, size and change time, and of the image's header */
    enum image_call call;
};

/* Returns false unless a fat binary, or the runtime's wrapper of one, is at this address in a
 * loaded file. */
bool image_at(const void *address, enum image_call call, struct image *image);

/* Its address in this process, or NULL if its file is not loaded or has changed. */
const void *image_address(const struct image *image);

bool images_are_same(const struct image *one, const struct image *other);
