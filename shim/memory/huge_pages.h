/* Host memory in huge pages, which are faster to fill, to pin and to free. Like the driver's own
 * pinned memory it is a shared mapping, so a forked child sees it and fork does not copy it. */
#pragma once

#include "common/causes.h"

#define HUGE_PAGE ((size_t)2 << 20)

static inline size_t huge_pages_size(size_t size)
{
    return (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

/* Maps and fills so many bytes. Gives why it has not, or CAUSE_NONE. */
enum cause huge_pages_map(size_t size, void **memory);
void huge_pages_unmap(void *memory, size_t size);
