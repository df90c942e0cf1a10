#include "shim/memory/huge_pages.h"

#include "common/system/limits.h"
#include "common/system/records.h"
#include "shim/core/task.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGES_A_THREAD = 2 };

/* The kernel frees a shared mapping on one thread, so a large one is made of several pieces. */
#define PIECE ((size_t)256 << 20)

/* About what the driver takes to pin this much in small pages. */
enum { STOCK_NS_A_PAGE = 1200000, ALLOWANCE_NS = 5000000 };

struct filling {
    char *memory;
    size_t pages;
    int64_t began;
    _Atomic size_t next;
    _Atomic bool gave_up; /* on huge pages */
    _Atomic bool failed;
};

struct unmapping {
    char *memory;
    size_t size;
    _Atomic size_t next;
};

/* Shared memory gets no huge page at a fault unless the administrator says so, but MADV_COLLAPSE
 * makes one of a range that has a small page. It may compact memory for that, and so is given up
 * once it is slower than the driver would be. */
static void fill_page(struct filling *filling, size_t page)
{
    char *start = filling->memory + page * HUGE_PAGE;
    if (now_ns() - filling->began > ALLOWANCE_NS + (int64_t)page * STOCK_NS_A_PAGE)
        filling->gave_up = true;
    if (!filling->gave_up && madvise(start, HUGE_PAGE, COLLAPSE) == 0)
        return;
    if (errno == ENOMEM)
        filling->gave_up = true;
    if (madvise(start, HUGE_PAGE, POPULATE_WRITE) != 0)
        filling->failed = true;
}

static void *fill(void *argument)
{
    struct filling *filling = argument;
    for (size_t page = 0; !filling->failed && (page = filling->next++) < filling->pages;)
        fill_page(filling, page);
    return NULL;
}

static bool fill_all(char *memory, size_t pages)
{
    /* A huge page goes to the NUMA node of its small one, so the calling thread makes those. */
    for (size_t page = 1; page < pages; page++)
        if (madvise(memory + page * HUGE_PAGE, 1, POPULATE_WRITE) != 0)
            return false;
    struct filling filling = {memory, pages, now_ns(), .next = 1};
    threads_run(pages / PAGES_A_THREAD, fill, &filling);
    return !filling.failed;
}

static bool map_pieces(char *memory, size_t size)
{
    for (size_t at = 0; at < size; at += PIECE)
        if (mmap(memory + at, MIN(size - at, PIECE), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
            return false;
    return true;
}

static void *unmap_pieces(void *argument)
{
    struct unmapping *all = argument;
    for (size_t at = 0; (at = atomic_fetch_add(&all->next, PIECE)) < all->size;)
        munmap(all->memory + at, MIN(all->size - at, PIECE));
    return NULL;
}

static enum cause why_not(size_t size)
{
    enum { INTERLEAVE = 3, WEIGHTED_INTERLEAVE = 6, MODE_BITS = 0xff }; /* of get_mempolicy */
    char text[64];
    if (!strchr(file_start("/sys/kernel/mm/transparent_hugepage/enabled", text, sizeof text),
                '[') ||
        strstr(text, "[never]") ||
        strtoul(file_start("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size", text, sizeof text),
                NULL, 10) != HUGE_PAGE)
        return CAUSE_NO_HUGE_PAGES;
    int policy = 0;
    syscall(SYS_get_mempolicy, &policy, NULL, 0, NULL, 0);
    if ((policy & MODE_BITS) == INTERLEAVE || (policy & MODE_BITS) == WEIGHTED_INTERLEAVE)
        return CAUSE_INTERLEAVED;
    return size > limits_memory_left() / 10 * 8 ? CAUSE_MEMORY_SHORT : CAUSE_NONE;
}

enum cause huge_pages_map(size_t size, void **memory)
{
    enum cause reason = why_not(size);
    if (reason)
        return reason;
    size = huge_pages_size(size);
    char *room =
        mmap(NULL, size + HUGE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
        return CAUSE_ADDRESS_SPACE_FULL;
    char *start = (char *)huge_pages_size((uintptr_t)room);
    munmap(room, (size_t)(start - room));
    munmap(start + size, HUGE_PAGE - (size_t)(start - room));
    if (!map_pieces(start, size))
        reason = CAUSE_MMAP_FAILED;
    else if (madvise(start, 1, POPULATE_WRITE) != 0 || madvise(start, HUGE_PAGE, COLLAPSE) != 0)
        reason = CAUSE_COLLAPSE_FAILED;
    else if (!fill_all(start, size / HUGE_PAGE))
        reason = CAUSE_FILL_FAILED;
    if (reason)
        munmap(start, size);
    *memory = start;
    return reason;
}

void huge_pages_unmap(void *memory, size_t size)
{
    struct unmapping all = {memory, huge_pages_size(size), .next = 0};
    threads_run(size / PIECE, unmap_pieces, &all);
}
