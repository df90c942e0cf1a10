/* A list of the images that runs have loaded, with the kernels that they asked for in each. It is
 * kept beside the profiles, and like them is only a cache; docs/levels.md has the format. */
#pragma once

#include "shim/kernels/image.h"

enum { MAX_IMAGES = 192, NAMES_SIZE = 1 << 14 };

struct listed_image {
    struct image image;
    unsigned age;           /* how many runs in a row have not loaded it */
    size_t names_size;      /* of the next */
    char names[NAMES_SIZE]; /* of its kernels, each with a NUL */
};

struct image_list {
    _Atomic size_t count;
    struct listed_image entries[MAX_IMAGES];
};

/* Returns an empty list, or NULL. It is mapped, so that only what is used takes memory. */
struct image_list *list_new(void);
void list_free(struct image_list *list);

/* Returns the image's index, or -1. */
int list_find(const struct image_list *list, const struct image *image);

/* The same, but adds the image unless the list is full. */
int list_add(struct image_list *list, const struct image *image);

/* Each leaves out what is there already, or does not fit. */
void list_add_name(struct listed_image *entry, const char *name);
void list_add_names(struct listed_image *entry, const struct listed_image *from);

/* Returns NULL if the file is missing, damaged or of another format. */
struct image_list *list_read(const char *path);

/* Writes this run's images into the file, and keeps those of the last few runs. A list that scripts
 * share also keeps other runs' kernels of the same images. */
void list_save(char *path, const struct image_list *run, bool is_shared);
