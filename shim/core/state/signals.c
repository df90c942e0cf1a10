#include "shim/core/state/signals.h"

#include "common/system/records.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static _Atomic uint64_t usually_blocked;

sigset_t signals_block(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

void signals_restore(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

int cancellation_disable(void)
{
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

void cancellation_restore(const int *state)
{
    pthread_setcancelstate(*state, NULL);
}

uint64_t signals_set_mask(uint64_t blocked)
{
    uint64_t old = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, &old, sizeof blocked);
    return old;
}

static uint64_t signals_blocked(void)
{
    sigset_t mask;
    uint64_t bits = 0;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++)
        bits |= (uint64_t)(sigismember(&mask, number) == 1) << (number - 1);
    return bits;
}

void signals_note_usual_mask(void)
{
    usually_blocked = signals_blocked();
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGABRT;
}

#if defined(__x86_64__)
/* The kernel calls a handler with the C library's sa_restorer as its return address, below the
 * interrupted context. A frame that has ended may have left one, which only costs the hand-off. */
__attribute__((no_sanitize("address", "thread"))) static bool
stack_may_hold_frame(const struct sigaction *action)
{
    enum { USER_CODE_SEGMENT = 0x33, DEEPEST = 8 << 20 };
    char line[48];
    void *const *word = __builtin_frame_address(0);
    if (!action->sa_restorer || !mapping_at(word, line, sizeof line))
        return true;
    uintptr_t top = strtoumax(strchr(line, '-') + 1, NULL, 16);
    if (top - (uintptr_t)word > DEEPEST)
        return true;
    for (; (uintptr_t)(word + 1) + offsetof(ucontext_t, uc_sigmask) <= top; word++)
        if (*word == (void *)action->sa_restorer &&
            (uint16_t)((const ucontext_t *)(word + 1))->uc_mcontext.gregs[REG_CSGSFS] ==
                USER_CODE_SEGMENT)
            return true;
    return false;
}
#else
/* signal() in strict ISO C sets SA_NODEFER, and only the stack could tell that no handler runs. */
static bool stack_may_hold_frame(const struct sigaction *action)
{
    (void)action;
    return true;
}
#endif

bool signals_on_alternate_stack(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK);
}

/* The kernel blocks a signal while its handler runs, unless SA_NODEFER is set. Crash reporters set
 * that for faults, and show by their alternate stack. */
bool signals_maybe_in_handler(void)
{
    if (signals_on_alternate_stack())
        return true;
    uint64_t blocked = signals_blocked();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        uint64_t bit = (uint64_t)1 << (number - 1);
        if (sigaction(number, NULL, &action) != 0)
            continue;
        bool handled = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
        if (blocked & bit ? handled || !(usually_blocked & bit)
                          : (action.sa_flags & SA_NODEFER) && !is_fault(number))
            return stack_may_hold_frame(&action);
    }
    return false;
}
