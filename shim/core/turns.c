#include "shim/core/turns.h"

#include "shim/core/driver.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A call counts itself and then looks for a turn, and a copy publishes its turn and then looks at
 * the count. So at least one of them sees the other. */
static struct {
    _Atomic int calls;
    _Atomic unsigned turn; /* a futex: odd while a copy has the turn */
    _Atomic bool is_claimed;
    _Atomic(CUstream) stream; /* these three describe that copy */
    _Atomic(CUcontext) context;
    _Atomic bool is_blocking;
} turns;

/* Whether the legacy stream's work is ordered with this stream's. */
static bool is_blocking(CUstream stream)
{
    unsigned flags = 0;
    return stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD ||
           driver.get_stream_flags(stream, &flags) != CUDA_SUCCESS ||
           !(flags & CU_STREAM_NON_BLOCKING);
}

static bool is_ordered_with_turn(CUstream stream)
{
    CUcontext context = NULL;
    if (!stream || (stream == turns.stream && stream > CU_STREAM_PER_THREAD))
        return true;
    if (stream == CU_STREAM_LEGACY ? !turns.is_blocking
                                   : turns.stream != CU_STREAM_LEGACY || !is_blocking(stream))
        return false;
    return driver.cuStreamGetCtx(stream, &context) != CUDA_SUCCESS || context == turns.context;
}

void turn_enter_call(CUstream stream)
{
    for (turns.calls++;; turns.calls++) {
        unsigned turn = turns.turn;
        if (!(turn & 1) || !is_ordered_with_turn(stream))
            return;
        turns.calls--;
        syscall(SYS_futex, &turns.turn, FUTEX_WAIT_PRIVATE, turn, NULL);
    }
}

void turn_leave_call(void)
{
    turns.calls--;
}

static bool claim(CUstream stream)
{
    while (atomic_exchange(&turns.is_claimed, true)) {
        if ((turns.turn & 1) && !is_ordered_with_turn(stream))
            return false;
        turn_leave_call();
        sched_yield();
        turn_enter_call(stream);
    }
    return true;
}

bool turn_take(CUstream stream, int64_t patience_ns)
{
    CUcontext context = NULL;
    if (!claim(stream))
        return false;
    driver.cuCtxGetCurrent(&context);
    turns.stream = stream;
    turns.context = context;
    turns.is_blocking = is_blocking(stream);
    turns.turn++;
    for (int64_t deadline = now_ns() + patience_ns; turns.calls != 1; sched_yield())
        if (now_ns() > deadline) {
            turn_end();
            return false;
        }
    return true;
}

void turn_end(void)
{
    turns.turn++;
    turns.is_claimed = false;
    syscall(SYS_futex, &turns.turn, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
}

void turns_reset_in_child(void)
{
    if (turns.calls || turns.is_claimed)
        memset(&turns, 0, sizeof turns);
}
