#include "shim/copies/crew.h"

#include "shim/core/task.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#if defined(__x86_64__)
#include <emmintrin.h>
#endif

enum { SPIN_NS = 300000, IDLE_NS = 250000000 };

/* Pieces are numbered on from job to job, so a late helper cannot mistake one job's for the next's.
 * The job does not change while a piece is claimed and not finished. */
static struct {
    struct crew_job job;
    size_t first;
    int helpers; /* that this job may wake */
    _Atomic bool has_failed;
    _Atomic int threads;
    _Atomic int asleep;
    _Atomic unsigned bell; /* a futex */
    _Atomic size_t allowed;
    _Atomic size_t claimed;
    _Atomic size_t finished;
    _Atomic size_t done[RING_SLOTS]; /* the number of the slot's last piece, plus one */
} crew;

/* The kernel tells of a bad page with an error, where memcpy would get a signal on the wrong
 * thread. It also maps missing pages faster than faults do. */
static bool make_present(const char *start, size_t size, bool for_writing)
{
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    return madvise((void *)(start - into_page), size + into_page,
                   for_writing ? POPULATE_WRITE : POPULATE_READ) == 0;
}

/* Writes past the processor's cache. The card reads the slot next, and would otherwise have to
 * fetch each line from this core, which takes a third off the speed. A slot is aligned. */
static void fill_slot(char *slot, const char *host, size_t size)
{
    size_t done = 0;
#if defined(__x86_64__)
    enum { LINE = 64, AHEAD = 4096 };
    for (; done + LINE <= size; done += LINE) {
        __builtin_prefetch(host + done + AHEAD, 0, 2);
        for (size_t at = done; at < done + LINE; at += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(slot + at), _mm_loadu_si128((const __m128i *)(host + at)));
    }
    _mm_sfence();
#endif
    memcpy(slot + done, host + done, size - done);
}

bool crew_lend_hand(void)
{
    size_t number = crew.claimed;
    do {
        if (number >= crew.allowed)
            return false;
    } while (!atomic_compare_exchange_weak(&crew.claimed, &number, number + 1));
    const struct crew_job *job = &crew.job;
    size_t piece = number - crew.first;
    char *slot = job->ring + piece % RING_SLOTS * PIECE_SIZE;
    char *host = job->host + piece * PIECE_SIZE;
    size_t size = MIN(job->size - piece * PIECE_SIZE, PIECE_SIZE);
    if (crew.has_failed || !(job->is_known_valid || make_present(host, size, !job->to_card)))
        crew.has_failed = true;
    else if (job->to_card)
        fill_slot(slot, host, size);
    else
        memcpy(host, slot, size);
    crew.done[piece % RING_SLOTS] = number + 1;
    crew.finished++;
    return true;
}

/* Returns false if it has slept for IDLE_NS. */
static bool sleep_until_rung(void)
{
    unsigned bell = crew.bell;
    crew.asleep++;
    bool is_wanted = crew.claimed < crew.allowed ||
                     syscall(SYS_futex, &crew.bell, FUTEX_WAIT_PRIVATE, bell,
                             &(struct timespec){.tv_nsec = IDLE_NS}) == 0 ||
                     errno != ETIMEDOUT;
    crew.asleep--;
    return is_wanted;
}

static void *help(void *unused)
{
    pthread_detach(pthread_self());
    do {
        for (int64_t worked_at = now_ns(); now_ns() - worked_at < SPIN_NS;)
            if (crew_lend_hand())
                worked_at = now_ns();
            else
                sched_yield();
    } while (sleep_until_rung());
    crew.threads--;
    return unused;
}

int crew_awake(void)
{
    return crew.threads - crew.asleep;
}

void crew_begin(struct crew_job job, int helpers)
{
    crew.job = job;
    crew.first = crew.allowed;
    crew.helpers = helpers;
    crew.has_failed = false;
    while (crew.threads < helpers && thread_start(&(pthread_t){0}, help, NULL))
        crew.threads++;
}

void crew_allow(size_t count)
{
    if (crew.first + count == crew.allowed)
        return;
    crew.allowed = crew.first + count;
    int missing = crew.helpers - crew_awake();
    if (missing > 0 && crew.asleep) {
        crew.bell++;
        syscall(SYS_futex, &crew.bell, FUTEX_WAKE_PRIVATE, missing, NULL);
    }
}

bool crew_has_done(size_t piece)
{
    return crew.done[piece % RING_SLOTS] == crew.first + piece + 1;
}

void crew_end(void)
{
    while (crew.finished < crew.allowed)
        if (!crew_lend_hand())
            sched_yield();
}

bool crew_has_failed(void)
{
    return crew.has_failed;
}

void crew_reset_in_child(void)
{
    if (crew.allowed || crew.threads)
        memset(&crew, 0, sizeof crew);
}
