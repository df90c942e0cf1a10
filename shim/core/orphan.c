#include "shim/core/orphan.h"

#include "common/system/records.h"
#include "shim/core/state/signals.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 64 * 1024 };

struct launch {
    const struct orphan *orphan;
    char *stacks;
    int exec_pipe[2];
    volatile bool running;
};

static void keep_or_close(int folder, const char *name, void *data)
{
    const struct launch *launch = data;
    const struct orphan *orphan = launch->orphan;
    int descriptor = 0;
    for (const char *digit = name; *digit; digit++)
        descriptor = descriptor * 10 + (*digit - '0');
    if (descriptor == folder || descriptor == launch->exec_pipe[1])
        return;
    char target[64] = "";
    syscall(SYS_readlinkat, folder, name, target, sizeof target - 1);
    if (orphan->keeps && orphan->keeps(descriptor, target, orphan->data))
        syscall(SYS_fcntl, descriptor, F_SETFD, 0);
    else
        syscall(SYS_close, descriptor);
}

static int become_program(void *argument)
{
    struct launch *launch = argument;
    const struct orphan *orphan = launch->orphan;
    /* Before the exec, while the host still waits: so no pipe, lock or port outlives the host. */
    if (folder_each("/proc/self/fd", keep_or_close, launch) && syscall(SYS_chdir, "/") == 0) {
        launch->running = true;
        syscall(SYS_execve, orphan->arguments[0], orphan->arguments, orphan->environment);
        launch->running = false;
    }
    return 0;
}

/* An exec turns SIGCHLD back on, so this process stands between, and leaves.
 *
 * vfork returns just before execve lets go of the host's address space. If the host ended in that
 * moment, its file would stay "Text file busy". The pipe closes only afterwards. */
static int start_and_leave(void *argument)
{
    struct launch *launch = argument;
    bool waits = !launch->orphan->outlasts_memory;
    if (waits && syscall(SYS_pipe2, launch->exec_pipe, O_CLOEXEC) != 0)
        return 0;
    libc_clone(become_program, launch->stacks + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD,
               argument);
    if (waits) {
        syscall(SYS_close, launch->exec_pipe[1]);
        syscall(SYS_read, launch->exec_pipe[0], &(char){0}, 1);
    }
    return 0;
}

bool spawn_orphan(const struct orphan *orphan)
{
    size_t size = (size_t)2 * STACK_SIZE;
    struct launch launch = {
        .orphan = orphan,
        .exec_pipe = {-1, -1},
        .stacks = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
    };
    if (launch.stacks == MAP_FAILED)
        return false;
    sigset_t before = signals_block();
    /* With descriptors of its own, so that no other thread's fork inherits the pipe. */
    int between =
        libc_clone(start_and_leave, launch.stacks + size, CLONE_VM | CLONE_VFORK, &launch);
    if (between > 0)
        syscall(SYS_wait4, between, NULL, __WCLONE, NULL);
    signals_restore(&before);
    munmap(launch.stacks, size);
    return launch.running;
}
