/* Page faults that a waiting standby takes, so that its run need not. It shares its template's
 * pages until it writes to them, and an interpreter's run and exit write to many. */
#include "shim/standby/job.h"

#include "common/system/limits.h"
#include "common/system/records.h"
#include "shim/core/loaded/objects.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES_AT_ONCE = 256 };             /* a launch waits for so many copies at most */
#define LARGEST_HEAP ((uintptr_t)1 << 34) /* a sanitizer's shadow would take minutes to search */

/* Only those that are in memory, so that a buffer which nothing has used stays unallocated. */
static void copy_resident(uintptr_t start, size_t pages, size_t page_size)
{
    unsigned char resident[PAGES_AT_ONCE];
    if (mincore((void *)start, pages * page_size, resident) != 0)
        return;
    for (size_t first = 0, end = 0; first < pages; first = end + 1) {
        for (end = first; end < pages && (resident[end] & 1);)
            end++;
        if (end > first)
            madvise((void *)(start + first * page_size), (end - first) * page_size, POPULATE_WRITE);
    }
}

/* Gives true to stop. */
static bool copy_mapping(const char *line, const void *processors)
{
    size_t page_size = (size_t)getpagesize();
    char *rest = NULL;
    uintptr_t at = strtoumax(line, &rest, 16);
    uintptr_t end = strtoumax(rest + 1, &rest, 16);
    if (!starts_with(rest, " rw-p 00000000 00:00 0") || end - at > LARGEST_HEAP)
        return false;
    for (; at < end; at += PAGES_AT_ONCE * page_size) {
        if (socket_await(launch.socket, 0) || limits_running_tasks() > *(const int *)processors)
            return true;
        size_t left = (end - at) / page_size;
        copy_resident(at, left < PAGES_AT_ONCE ? left : PAGES_AT_ONCE, page_size);
    }
    return false;
}

static bool fill_zeroed_data(const struct object *library, void *room)
{
    uintptr_t page_size = (uintptr_t)getpagesize();
    for (const Elf64_Phdr *at = library->segments;
         *library->path && !object_is_shim((const void *)library->start) &&
         at < library->segments + library->segment_count;
         at++) {
        uintptr_t start = roundup(library->base + at->p_vaddr + at->p_filesz, page_size);
        uintptr_t end = library->base + at->p_vaddr + at->p_memsz;
        if (at->p_type == PT_LOAD && start < end && end - start <= *(size_t *)room) {
            madvise((void *)start, end - start, POPULATE_WRITE);
            *(size_t *)room -= end - start;
        }
    }
    return false;
}

void library_data_fill(void)
{
    objects_find(fill_zeroed_data, &(size_t){(size_t)128 << 20});
}

bool shared_pages_copy(void)
{
    char line[80];
    int processors = limits_processors();
    return !record_find("/proc/self/maps", '\n', line, sizeof line, copy_mapping, &processors);
}
