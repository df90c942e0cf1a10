#include "shim/guard/dispatch.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* The kernel reads this byte at each of the thread's system calls: true means "raise SIGSYS". */
static THREAD_LOCAL volatile bool is_on;

bool dispatch_pause(void)
{
    bool was_on = is_on;
    is_on = false;
    return was_on;
}

#if defined(__x86_64__)

/* glibc 2.17's headers lack these. */
enum { SET_DISPATCH = 59, DISPATCH_OFF = 0, DISPATCH_ON = 1, SENT_BY_DISPATCH = 2 };
enum { HAS_RESTORER = 0x04000000, SYSCALL_SIZE = 2, STUB_SIZE = 8, MAX_SITES = 512 };
#define ARCH_X86_64 0xc000003eU
#define SIGSYS_BIT ((uint64_t)1 << (SIGSYS - 1))

struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    const char *restorer;
    uint64_t mask;
};

static struct {
    dispatch_judge *judge; /* NULL once dispatch has ended */
    struct kernel_action programs_action;
    uint64_t programs_sigsys; /* SIGSYS_BIT if the program believes it blocked, or else 0 */
} dispatch;

/* The kernel lets calls from this region through. An allowed call is not made by the handler, where
 * clone, vfork and rt_sigreturn could not work: the handler returns to a stub, which makes the call
 * with the program's own registers and jumps back to the call's site. */
__attribute__((used)) static greg_t sites[MAX_SITES] __asm__("dispatch_sites");
__asm__(".pushsection .text\n"
        "dispatch_restorer: mov $15, %eax\n syscall\n ud2\n"
        "dispatch_stubs: .set dispatch_stub, 0\n"
        ".rept 512\n syscall\n jmp *dispatch_sites + 8 * dispatch_stub(%rip)\n"
        ".set dispatch_stub, dispatch_stub + 1\n .endr\n"
        ".popsection");
extern const char dispatch_restorer[] __attribute__((visibility("hidden")));
extern const char dispatch_stubs[] __attribute__((visibility("hidden")));

/* Returns 0 once every stub has a site. */
static greg_t stub_for(greg_t site)
{
    for (long i = 0; i < MAX_SITES; i++)
        if (sites[i] == site || !sites[i]) {
            sites[i] = site;
            return (greg_t)dispatch_stubs + i * STUB_SIZE;
        }
    return 0;
}

static long set_action(const struct kernel_action *action, struct kernel_action *old)
{
    return syscall(SYS_rt_sigaction, SIGSYS, action, old, sizeof(uint64_t));
}

static void switch_off(void)
{
    is_on = false;
    dispatch.judge = NULL;
    syscall(SYS_prctl, SET_DISPATCH, DISPATCH_OFF, 0L, 0L, 0L);
    set_action(&dispatch.programs_action, NULL);
}

/* The kernel kills a thread that makes a call while it blocks SIGSYS. So rt_sigprocmask is done
 * here, on the mask that the handler's return puts in force, and leaves that signal out. */
static long change_mask(const long *arguments, uint64_t *mask)
{
    uint64_t old = *mask | dispatch.programs_sigsys;
    if (arguments[3] != sizeof old || (arguments[1] && (unsigned)arguments[0] > SIG_SETMASK))
        return -EINVAL;
    if (arguments[1]) {
        uint64_t given = *(const uint64_t *)arguments[1];
        uint64_t wanted = (int)arguments[0] == SIG_BLOCK     ? old | given
                          : (int)arguments[0] == SIG_UNBLOCK ? old & ~given
                                                             : given;
        dispatch.programs_sigsys = wanted & SIGSYS_BIT;
        *mask = wanted & ~SIGSYS_BIT;
    }
    if (arguments[2])
        *(uint64_t *)arguments[2] = old;
    return 0;
}

/* LLVM's OpenMP asks for the handler of SIGSYS as it starts. It gets the program's, not ours. */
static bool answer_about_sigsys(const struct system_call *call)
{
    const long *given = call->arguments;
    bool asks = call->number == SYS_rt_sigaction && (int)given[0] == SIGSYS && !given[1] &&
                given[2] && given[3] == sizeof(uint64_t);
    if (asks)
        *(struct kernel_action *)given[2] = dispatch.programs_action;
    return asks;
}

/* Whether the call would replace our handler, or let a handler run with SIGSYS blocked. */
static bool concerns_sigsys(const struct system_call *call)
{
    const struct kernel_action *action = (const struct kernel_action *)call->arguments[1];
    return call->number == SYS_rt_sigaction &&
           ((int)call->arguments[0] == SIGSYS ||
            (action && (uintptr_t)action->handler > (uintptr_t)SIG_IGN &&
             (action->mask & SIGSYS_BIT)));
}

static void on_sigsys(int number, siginfo_t *info, void *context)
{
    KEEP_ERRNO();
    PAUSE_DISPATCH();
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t *mask = (uint64_t *)&((ucontext_t *)context)->uc_sigmask;
    bool is_call = info->si_code == SENT_BY_DISPATCH;
    greg_t stub = is_call && info->si_arch == ARCH_X86_64 ? stub_for(registers[REG_RIP]) : 0;
    struct system_call call = {
        info->si_syscall, .arguments = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                        registers[REG_R10], registers[REG_R8], registers[REG_R9]}};
    if (stub && answer_about_sigsys(&call)) {
        registers[REG_RAX] = 0;
        return;
    }
    if (!stub || concerns_sigsys(&call))
        call.number = NO_SYSTEM_CALL;
    if (call.number == SYS_rt_sigprocmask) {
        registers[REG_RAX] = change_mask(call.arguments, mask);
        return;
    }
    enum ruling ruling = dispatch.judge(&call);
    if (ruling == RULING_ANSWERED) {
        registers[REG_RAX] = call.result;
    } else if (ruling == RULING_ALLOW && stub) {
        registers[REG_RIP] = stub;
    } else {
        switch_off();
        *mask |= dispatch.programs_sigsys;
        if (is_call)
            registers[REG_RIP] -= SYSCALL_SIZE;
        else
            raise(number);
    }
}

bool dispatch_is_available(void)
{
    return syscall(SYS_prctl, SET_DISPATCH, DISPATCH_OFF, 0L, 0L, 0L) == 0;
}

bool dispatch_begin(dispatch_judge *judge)
{
    struct kernel_action ours = {on_sigsys, SA_SIGINFO | HAS_RESTORER, dispatch_restorer,
                                 UINT64_MAX};
    long size = (long)dispatch_stubs - (long)dispatch_restorer + (long)MAX_SITES * STUB_SIZE;
    if (syscall(SYS_prctl, SET_DISPATCH, DISPATCH_ON, dispatch_restorer, size, &is_on) != 0)
        return false;
    set_action(&ours, &dispatch.programs_action);
    uint64_t only_sigsys = SIGSYS_BIT;
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &only_sigsys, &dispatch.programs_sigsys,
            sizeof only_sigsys);
    dispatch.programs_sigsys &= SIGSYS_BIT;
    dispatch.judge = judge;
    is_on = true;
    return true;
}

void dispatch_end(void)
{
    if (!dispatch.judge)
        return;
    switch_off();
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &dispatch.programs_sigsys, NULL, sizeof(uint64_t));
}

void dispatch_resume(const bool *was_on)
{
    is_on = *was_on && dispatch.judge;
}

#else

bool dispatch_is_available(void)
{
    return false;
}

bool dispatch_begin(dispatch_judge *judge)
{
    (void)judge;
    return false;
}

void dispatch_end(void) {}

void dispatch_resume(const bool *was_on)
{
    (void)was_on;
}

#endif
