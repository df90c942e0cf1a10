#include "shim/wait/polling.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static THREAD_LOCAL struct pacer pacer;

struct pacer *polling_pacer(void)
{
    return &pacer;
}

void polling_nap(int64_t duration_ns)
{
    int saved_errno = errno;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = duration_ns}, NULL);
    errno = saved_errno;
}

void polling_wait(poll_function *is_over, void *subject)
{
    /* What is over at once says nothing of how long the next real wait will be. */
    if (is_over(subject, false))
        return;
    int64_t began = now_ns();
    int64_t busy_at = 0;
    int64_t elapsed = 0;
    bool lasting = false;
    do {
        busy_at = elapsed;
        elapsed = now_ns() - began;
        int64_t nap = pacer_nap(&pacer, elapsed);
        if (nap && lasting) {
            polling_nap(nap);
            int64_t woke = now_ns() - began;
            pacer_note_nap(&pacer, nap, woke - elapsed);
            elapsed = woke;
        }
        lasting = lasting || nap;
    } while (!is_over(subject, lasting));
    pacer_note_wait(&pacer, (busy_at + elapsed) / 2);
}
