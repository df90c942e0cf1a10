#include "shim/core/state/signals.h"

#include <pthread.h>
#include <stdint.h>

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

uint64_t signals_blocked(void)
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

/* The kernel blocks a signal while its handler runs, unless SA_NODEFER is set. Crash reporters set
 * that for faults, and show by their alternate stack. */
bool signals_maybe_in_handler(void)
{
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_ONSTACK))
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
            return true;
    }
    return false;
}
