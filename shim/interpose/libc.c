/* The C library's functions that must not meet a driver that is working on one of the shim's
 * threads, and those that end a process past its exit handlers. In a process that uses no GPU each
 * only passes its call on, with no lock. */
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/timing.h"
#include "shim/lifecycle/process.h"
#include "shim/standby/standby.h"
#include "shim/start/early.h"
#include "shim/track/before_init.h"
#include "shim/track/usage.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* clang-format off */
#define WRAPPED(X) \
    X(setenv) X(unsetenv) X(putenv) X(clearenv) X(fork) X(close) X(fclose) X(unshare) X(setns) \
    X(_exit) X(quick_exit) X(abort) X(getppid) X(setpgid) X(setsid) X(tcsetpgrp)
/* clang-format on */

/* The wrappers have C names of their own: glibc's headers say that arguments are never NULL, and
 * the compiler would drop the checks. */
#define DECLARE(name) static void *_Atomic next_##name;
WRAPPED(DECLARE)
#define REAL(name) ((__typeof__(name) *)symbol_after_shim(&next_##name, #name))

EXPORT int wrap_setenv(const char *name, const char *value, int overwrite) __asm__("setenv");
EXPORT int wrap_unsetenv(const char *name) __asm__("unsetenv");
EXPORT int wrap_putenv(char *string) __asm__("putenv");
EXPORT int wrap_fclose(FILE *file) __asm__("fclose");

/* Now, and not at a first call in a signal handler or a forked child. */
__attribute__((constructor)) static void find_real_functions(void)
{
#define FIND(name) (void)REAL(name);
    WRAPPED(FIND)
}

static bool is_valid(const char *name)
{
    return name && *name && !strchr(name, '=');
}

int wrap_setenv(const char *name, const char *value, int overwrite)
{
    if (is_valid(name) && value && (overwrite || !getenv(name))) {
        before_init_note_variable(name, value);
        if (environment_change_aside(name, value, NULL))
            return 0;
    }
    return REAL(setenv)(name, value, overwrite);
}

int wrap_unsetenv(const char *name)
{
    if (is_valid(name)) {
        before_init_note_variable(name, NULL);
        if (environment_change_aside(name, NULL, NULL))
            return 0;
    }
    return REAL(unsetenv)(name);
}

int wrap_putenv(char *string)
{
    if (string && *string && *string != '=') {
        const char *equals = strchr(string, '=');
        before_init_note_variable(string, equals ? equals + 1 : NULL);
        if (environment_change_aside(string, NULL, equals ? string : NULL))
            return 0;
    }
    return REAL(putenv)(string);
}

EXPORT int clearenv(void)
{
    process_await_tasks("clearenv");
    before_init_note_variable("CUDA_VISIBLE_DEVICES", NULL);
    return REAL(clearenv)();
}

EXPORT pid_t fork(void)
{
    return process_fork(REAL(fork));
}

/* A program that closes a standard descriptor expects its next open to get that number, and the
 * driver opens files while it starts and while it makes a context. */
EXPORT int close(int descriptor)
{
    if (descriptor >= 0 && descriptor <= STDERR_FILENO)
        process_await_tasks("closing a standard descriptor");
    int result = REAL(close)(descriptor);
    if (result != 0 && descriptor > STDERR_FILENO && errno == EBADF) {
        before_init_note(&shown.closes_descriptors, 1);
        if (!timing_saw_first_call())
            early_warn("it closes descriptors that it has not opened, and may close the driver's");
    }
    return result;
}

int wrap_fclose(FILE *file)
{
    if (file == stdin || file == stdout || file == stderr)
        process_await_tasks("closing a standard stream");
    return REAL(fclose)(file);
}

/* Some namespaces can be entered only by a process that has one thread. */
static int entered(int result)
{
    if (before_init_note(&shown.enters_namespaces, 1) && result != 0 && errno == EINVAL)
        early_warn("it calls unshare or setns, which fails beside the driver's threads");
    return result;
}

EXPORT int unshare(int flags)
{
    process_await_tasks("unshare");
    return entered(REAL(unshare)(flags));
}

EXPORT int setns(int descriptor, int kind)
{
    process_await_tasks("setns");
    return entered(REAL(setns)(descriptor, kind));
}

EXPORT pid_t getppid(void)
{
    return served_parent(REAL(getppid)());
}

/* Whether this run has a session of its own already, since its launch's was another than its
 * template's. The kernel would refuse it what it allows the launch. */
static bool is_apart(int proxy)
{
    return proxy && getsid(0) == getpid();
}

/* In a standby, the new group is the proxy's, so that it has the number that the parent expects. */
EXPORT int setpgid(pid_t pid, pid_t group)
{
    if ((pid && pid != getpid()) || (group && group != getpid()))
        return REAL(setpgid)(pid, group);
    int proxy = served_proxy();
    usage_note_own_process();
    if (!proxy)
        return REAL(setpgid)(pid, group);
    served_let_proxy_lead(proxy, LEADS_GROUP);
    return is_apart(proxy) ? 0 : REAL(setpgid)(0, proxy);
}

EXPORT int setpgrp(void)
{
    return setpgid(0, 0);
}

EXPORT pid_t setsid(void)
{
    int proxy = served_proxy();
    usage_note_own_process();
    if (proxy && getpgid(proxy) == proxy) { /* the call fails for the leader of a group */
        errno = EPERM;
        return -1;
    }
    pid_t session = is_apart(proxy) ? getpid() : REAL(setsid)();
    if (proxy && session > 0)
        served_let_proxy_lead(proxy, LEADS_SESSION);
    return session;
}

EXPORT int tcsetpgrp(int terminal, pid_t group)
{
    int proxy = group == getpid() ? served_proxy() : 0;
    usage_note_own_process();
    return REAL(tcsetpgrp)(terminal, proxy && getpgid(0) == proxy ? proxy : group);
}

EXPORT void _exit(int status)
{
    process_end_abruptly();
    REAL(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

EXPORT void quick_exit(int status)
{
    process_end_abruptly();
    REAL(quick_exit)(status);
    __builtin_unreachable();
}

EXPORT void abort(void)
{
    process_end_abruptly();
    REAL(abort)();
    __builtin_unreachable();
}
