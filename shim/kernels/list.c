#include "shim/kernels/list.h"

#include "common/profile/profile.h"
#include "common/system/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HEADER "gpufast-kernels 1\n"

enum { OLDEST_OWN = 2, OLDEST_SHARED = 12, TEXT_SIZE = 2 * sizeof(struct image_list) };

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

static void unmap(void *memory, size_t size)
{
    if (memory)
        munmap(memory, size);
}

struct image_list *list_new(void)
{
    return map(sizeof(struct image_list));
}

void list_free(struct image_list *list)
{
    unmap(list, sizeof *list);
}

int list_find(const struct image_list *list, const struct image *image)
{
    for (size_t i = 0; i < list->count; i++)
        if (images_are_same(&list->entries[i].image, image))
            return (int)i;
    return -1;
}

int list_add(struct image_list *list, const struct image *image)
{
    int index = list_find(list, image);
    if (index >= 0 || list->count == MAX_IMAGES)
        return index;
    list->entries[list->count].image = *image;
    return (int)list->count++;
}

/* Returns the entry's first name for NULL, and otherwise the one after; or NULL at the end. */
static const char *next_name(const struct listed_image *entry, const char *name)
{
    name = name ? name + strlen(name) + 1 : entry->names;
    return name < entry->names + entry->names_size ? name : NULL;
}

void list_add_name(struct listed_image *entry, const char *name)
{
    size_t size = strlen(name) + 1;
    for (const char *known = NULL; (known = next_name(entry, known));)
        if (strcmp(known, name) == 0)
            return;
    if (size > NAMES_SIZE - entry->names_size || strchr(name, '\n'))
        return;
    memcpy(entry->names + entry->names_size, name, size);
    entry->names_size += size;
}

void list_add_names(struct listed_image *entry, const struct listed_image *from)
{
    for (const char *name = NULL; (name = next_name(from, name));)
        list_add_name(entry, name);
}

/* The line is "AGE CALL OFFSET DIGEST FILE". Returns the new entry, or NULL. */
static struct listed_image *parse_image(char *line, struct image_list *list)
{
    struct image image = {0};
    unsigned long age = strtoul(line, &line, 10);
    unsigned long call = strtoul(line, &line, 10);
    image.offset = strtoull(line, &line, 16);
    image.digest = strtoull(line, &line, 16);
    if (call > LOADS_MODULE || *line++ != ' ' || strlen(line) >= sizeof image.file)
        return NULL;
    image.call = (enum image_call)call;
    stpcpy(image.file, line);
    int index = list_add(list, &image);
    if (index < 0)
        return NULL;
    list->entries[index].age = (unsigned)MIN(age, OLDEST_SHARED);
    return &list->entries[index];
}

/* A line that begins with a space names a kernel of the image above it. */
static bool parse(char *text, struct image_list *list)
{
    struct listed_image *entry = NULL;
    if (!starts_with(text, HEADER))
        return false;
    for (char *line = text + strlen(HEADER), *end = NULL; (end = strchr(line, '\n'));
         line = end + 1) {
        *end = '\0';
        if (*line == ' ' && entry)
            list_add_name(entry, line + 1);
        else if (!(entry = parse_image(line, list)))
            return false;
    }
    return true;
}

struct image_list *list_read(const char *path)
{
    char *text = access(path, F_OK) == 0 ? map(TEXT_SIZE) : NULL;
    struct image_list *list = text && *file_start(path, text, TEXT_SIZE) ? list_new() : NULL;
    if (list && !parse(text, list)) {
        list_free(list);
        list = NULL;
    }
    unmap(text, TEXT_SIZE);
    return list;
}

static size_t format(const struct image_list *list, char *text)
{
    char *end = stpcpy(text, HEADER);
    for (const struct listed_image *entry = list->entries; entry < list->entries + list->count;
         entry++) {
        const struct image *image = &entry->image;
        end += snprintf(end, sizeof *entry, "%u %d %" PRIx64 " %" PRIx64 " %s\n", entry->age,
                        (int)image->call, image->offset, image->digest, image->file);
        for (const char *name = NULL; (name = next_name(entry, name));)
            end = stpcpy(stpcpy(stpcpy(end, " "), name), "\n");
    }
    return (size_t)(end - text);
}

/* The youngest come first, so they are loaded first, and it is the oldest that do not fit. */
static void merge(struct image_list *next, const struct image_list *run,
                  const struct image_list *old, bool is_shared)
{
    for (size_t i = 0; i < run->count; i++)
        list_add_names(&next->entries[list_add(next, &run->entries[i].image)], &run->entries[i]);
    for (size_t i = 0; old && i < old->count; i++) {
        const struct listed_image *entry = &old->entries[i];
        bool was_loaded = list_find(run, &entry->image) >= 0;
        if (was_loaded ? !is_shared : entry->age >= (is_shared ? OLDEST_SHARED : OLDEST_OWN))
            continue;
        int index = list_add(next, &entry->image);
        if (index < 0)
            continue;
        next->entries[index].age = was_loaded ? 0 : entry->age + 1;
        list_add_names(&next->entries[index], entry);
    }
}

void list_save(char *path, const struct image_list *run, bool is_shared)
{
    struct image_list *old = list_read(path);
    struct image_list *next = old || run->count ? list_new() : NULL;
    char *text = next ? map((size_t)2 * TEXT_SIZE) : NULL;
    if (text) {
        merge(next, run, old, is_shared);
        size_t size = format(next, text);
        if (strcmp(text, file_start(path, text + TEXT_SIZE, TEXT_SIZE)) != 0)
            profile_replace_file(path, text, size);
    }
    unmap(text, (size_t)2 * TEXT_SIZE);
    list_free(next);
    list_free(old);
}
