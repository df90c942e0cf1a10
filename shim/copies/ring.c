#include "shim/copies/ring.h"

#include "shim/copies/crew.h"
#include "shim/core/driver.h"
#include "shim/memory/huge_pages.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define RING_SIZE ((size_t)RING_SLOTS * PIECE_SIZE)

/* Events belong to a context, and end with it. The driver never gives a context's ID out again, so
 * those of a context that has ended are never used. */
struct events {
    unsigned long long context;
    CUevent of_slot[RING_SLOTS];
};

static struct {
    char *memory;
    struct events events[MAX_CARDS];
    size_t context_count;
    struct events *current;
} ring;

/* A forked child does not get it, so that the parent's pinned pages are never copied on write. */
static char *map_ring(void)
{
    char *start = mmap(NULL, RING_SIZE + HUGE_PAGE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, RING_SIZE + HUGE_PAGE, MADV_DONTFORK);
    madvise(start, RING_SIZE + HUGE_PAGE, MADV_HUGEPAGE);
    return (char *)huge_pages_size((uintptr_t)start);
}

/* The registration ends with the context that made it, as at a reset. */
static bool register_ring(void)
{
    unsigned type = 0;
    return driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                        (CUdeviceptr)ring.memory) == CUDA_SUCCESS ||
           driver.register_host(ring.memory, RING_SIZE, CU_MEMHOSTREGISTER_PORTABLE) ==
               CUDA_SUCCESS;
}

static struct events *events_of(unsigned long long context)
{
    for (size_t i = 0; i < ring.context_count; i++)
        if (ring.events[i].context == context)
            return &ring.events[i];
    if (ring.context_count == COUNT_OF(ring.events))
        return NULL;
    struct events *events = &ring.events[ring.context_count];
    for (size_t slot = 0; slot < RING_SLOTS; slot++)
        if (driver.cuEventCreate(&events->of_slot[slot], CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
            return NULL;
    events->context = context;
    ring.context_count++;
    return events;
}

enum cause ring_prepare(void)
{
    unsigned long long context = 0;
    if (!ring.memory && !(ring.memory = map_ring()))
        return CAUSE_MMAP_FAILED;
    if (madvise(ring.memory, 1, POPULATE_READ) != 0)
        return CAUSE_NO_POPULATE;
    if (!register_ring())
        return CAUSE_REGISTER_FAILED;
    return driver.get_context_id(NULL, &context) == CUDA_SUCCESS &&
                   (ring.current = events_of(context))
               ? CAUSE_NONE
               : CAUSE_STAGING_FAILED;
}

/* Gives the piece's part on the bus to the driver. */
static CUresult send(const struct transfer *transfer, size_t piece)
{
    char *slot = ring.memory + piece % RING_SLOTS * PIECE_SIZE;
    CUdeviceptr card = transfer->card + piece * PIECE_SIZE;
    size_t size = MIN(transfer->size - piece * PIECE_SIZE, PIECE_SIZE);
    CUresult result = transfer->to_card ? driver.copy_to_card(card, slot, size, transfer->stream)
                                        : driver.copy_to_host(slot, card, size, transfer->stream);
    return result
               ? result
               : driver.cuEventRecord(ring.current->of_slot[piece % RING_SLOTS], transfer->stream);
}

/* To the card a slot must have been filled, and to the host its last piece must have been taken.
 * The look at the failure comes last, since a piece that has failed counts as done. */
static bool may_send(const struct transfer *transfer, size_t piece)
{
    return (transfer->to_card ? crew_has_done(piece)
                              : piece < RING_SLOTS || crew_has_done(piece - RING_SLOTS)) &&
           !crew_has_failed();
}

/* Whether the range lies in one anonymous mapping that can be read. Linux tells that from 6.11 on.
 * The crew's own check marks each page as used, which halves the speed of its first reading. */
static bool is_readable_and_anonymous(const char *start, size_t size)
{
    enum { READABLE = 1 };
    struct mapping_query { /* struct procmap_query of linux/fs.h */
        uint64_t size, query_flags, address, start, end, flags, page_size, offset, inode, unused[4];
    } query = {sizeof query, .address = (uintptr_t)start};
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    bool is_told = ioctl(maps, _IOWR('f', 17, struct mapping_query), &query) == 0;
    close(maps);
    return is_told && (query.flags & READABLE) && !query.inode && size <= query.end - query.address;
}

enum cause ring_transfer(struct transfer transfer, int helpers)
{
    size_t count = (transfer.size + PIECE_SIZE - 1) / PIECE_SIZE;
    size_t sent = 0;    /* pieces that the driver has been given */
    size_t arrived = 0; /* those of them that it has finished */
    CUresult result = CUDA_SUCCESS;
    bool is_valid = transfer.to_card && is_readable_and_anonymous(transfer.host, transfer.size);
    crew_begin(
        (struct crew_job){ring.memory, transfer.host, transfer.size, transfer.to_card, is_valid},
        helpers);
    while (arrived < count && result == CUDA_SUCCESS && !crew_has_failed()) {
        crew_allow(transfer.to_card ? MIN(count, arrived + RING_SLOTS) : arrived);
        if (sent < count && may_send(&transfer, sent)) {
            result = send(&transfer, sent++);
        } else if (arrived < sent) {
            CUresult state = driver.cuEventQuery(ring.current->of_slot[arrived % RING_SLOTS]);
            arrived += state == CUDA_SUCCESS;
            result = state == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : state;
        } else if (!crew_lend_hand()) {
            sched_yield();
        }
    }
    if (!transfer.to_card)
        crew_allow(arrived);
    crew_end();
    if (arrived < sent) /* the next copy may use the ring from another stream */
        driver.await_stream(transfer.stream);
    return result ? CAUSE_STAGING_FAILED : crew_has_failed() ? CAUSE_BAD_HOST_RANGE : CAUSE_NONE;
}

void ring_reset_in_child(void)
{
    if (ring.memory)
        memset(&ring, 0, sizeof ring);
}
