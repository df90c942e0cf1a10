#include "shim/core/state/futex_table.h"

#include "common/base.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FUTEX_HASH = 78, SET_SLOTS = 1, GET_SLOTS = 2 }; /* PR_FUTEX_HASH, for prctl */
enum { FEWEST_SLOTS = 16, SLOTS_A_THREAD = 4, TIMEOUT_NS = 200000000 };

static struct {
    _Atomic long awaited_slots;
    _Atomic int64_t deadline;
} growth;

/* 0 before the first thread, and -1 on an older kernel. */
static long slots_now(void)
{
    return prctl(FUTEX_HASH, (long)GET_SLOTS, 0L, 0L, 0L);
}

/* The folder has two links, and one for each thread. */
static long threads_now(void)
{
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 ? (long)folder.st_nlink - 2 : 0;
}

/* The kernel's rule, in futex_hash_allocate_default. */
static long slots_for(long threads)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    long slots = FEWEST_SLOTS;
    while (slots < SLOTS_A_THREAD * (threads < processors ? threads : processors))
        slots *= 2;
    return slots;
}

/* Never beside other threads: prctl would sleep until they let go, and no signal could end that. */
void futex_table_prepare(void)
{
    KEEP_ERRNO();
    if (slots_now() == 0 && threads_now() == 1)
        prctl(FUTEX_HASH, (long)SET_SLOTS, slots_for(INT32_MAX), 0L, 0L);
}

void futex_table_before_thread(void)
{
    KEEP_ERRNO();
    futex_table_prepare();
    long slots = slots_for(threads_now());
    if (slots > growth.awaited_slots) {
        growth.awaited_slots = slots;
        growth.deadline = now_ns() + TIMEOUT_NS;
    }
}

/* Once the kernel has let go, it changes to the new table at the next use of a futex. */
void futex_table_await(void)
{
    for (long slots = 0; now_ns() < growth.deadline && (slots = slots_now()) >= FEWEST_SLOTS &&
                         slots < growth.awaited_slots;) {
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
        syscall(SYS_futex, &(int){0}, FUTEX_WAKE_PRIVATE, 1);
    }
}
