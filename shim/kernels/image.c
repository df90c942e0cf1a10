#include "shim/kernels/image.h"

#include "shim/core/loaded/objects.h"

#include <sys/stat.h>

/* Both are as in the toolkit's fatbinary_section.h, and in what nvcc writes. */
#define WRAPPER_MAGIC 0x466243b1U
#define FATBIN_MAGIC 0xba55ed50U

struct wrapper {
    uint32_t magic;
    uint32_t version; /* 2 has further images, to be linked with this one */
    const void *fatbin;
    const void *more;
};

struct fatbin {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
};

/* Returns the segment that holds all of these bytes, or NULL. */
static const Elf64_Phdr *segment_of(const struct object *object, const void *start, size_t size)
{
    const Elf64_Phdr *segment = object_segment(object, PT_LOAD, start);
    bool fits = segment && (segment->p_flags & PF_R) && (uintptr_t)start % sizeof(uint64_t) == 0 &&
                size <= object->base + segment->p_vaddr + segment->p_memsz - (uintptr_t)start;
    return fits ? segment : NULL;
}

static const struct fatbin *fatbin_at(const struct object *object, const void *address)
{
    const struct wrapper *wrapper = address;
    if (segment_of(object, wrapper, sizeof *wrapper) && wrapper->magic == WRAPPER_MAGIC &&
        wrapper->version == 1)
        address = wrapper->fatbin;
    const struct fatbin *fatbin = address;
    return segment_of(object, fatbin, sizeof *fatbin) && fatbin->magic == FATBIN_MAGIC &&
                   segment_of(object, fatbin, fatbin->header_size + fatbin->size)
               ? fatbin
               : NULL;
}

/* Returns 0 if there is no image that may be loaded ahead. cuFFT's lie in writable memory, so their
 * bytes count too. Only a parked standby loads modules, and nothing can write to them meanwhile. */
static uint64_t digest_of(const struct object *object, const void *address, enum image_call call)
{
    enum { LARGEST_WRITABLE = 1 << 20 };
    struct stat file;
    const struct fatbin *fatbin = fatbin_at(object, address);
    bool is_writable = fatbin && (object_segment(object, PT_LOAD, fatbin)->p_flags & PF_W);
    if (!fatbin || (is_writable && (call != LOADS_MODULE || fatbin->size > LARGEST_WRITABLE)) ||
        stat(*object->path ? object->path : "/proc/self/exe", &file) != 0)
        return 0;
    uint64_t facts[] = {file.st_ino,
                        (uint64_t)file.st_size,
                        (uint64_t)file.st_ctim.tv_sec,
                        (uint64_t)file.st_ctim.tv_nsec,
                        (uintptr_t)fatbin - object->base,
                        fatbin->size};
    return hash_bytes(hash_bytes(HASH_START, facts, sizeof facts), fatbin,
                      is_writable ? fatbin->header_size + fatbin->size : 0);
}

bool image_at(const void *address, enum image_call call, struct image *image)
{
    struct object object = object_at(address);
    if (!object.path || strlen(object.path) >= sizeof image->file || strchr(object.path, '\n'))
        return false;
    stpcpy(image->file, object.path);
    image->offset = (uintptr_t)address - object.base;
    image->digest = digest_of(&object, address, call);
    image->call = call;
    return image->digest;
}

static bool has_path(const struct object *object, void *path)
{
    return strcmp(object->path, path) == 0;
}

const void *image_address(const struct image *image)
{
    struct object object = objects_find(has_path, (void *)image->file);
    const void *address = (const void *)(object.base + image->offset);
    return object.path && image->digest && digest_of(&object, address, image->call) == image->digest
               ? address
               : NULL;
}

bool images_are_same(const struct image *one, const struct image *other)
{
    return one->digest == other->digest && one->offset == other->offset &&
           one->call == other->call && strcmp(one->file, other->file) == 0;
}
