/* A process cannot join a process group of another session. So the run of a Python launch that has
 * a new session leads a session and a group of its own, which its parent knows nothing of.
 *
 * The anchor stands in the launch's group for the run and its children, for as long as any of them
 * lives. It passes the group's signals on once the proxy has gone. If it is killed, the waiter sees
 * its socket end without a message, and kills the run's group. */
#include "shim/standby/job.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LOOK_AGAIN_NS = 20000000 };

static _Noreturn void stand_for_group(int run, int proxy, int waiter)
{
    take_title("gpufast-anchor");
    (void)!chdir("/");
    for (bool is_alone = false; !is_alone || kill(-run, 0) == 0;) {
        long number = syscall(SYS_rt_sigtimedwait, &(uint64_t){UINT64_MAX}, NULL,
                              &(struct timespec){.tv_nsec = LOOK_AGAIN_NS}, sizeof(uint64_t));
        is_alone = syscall(SYS_getppid) != proxy;
        if (number > 0 && is_alone)
            kill(-run, (int)number);
    }
    message_say(waiter, MESSAGE_STATUS, 0);
    for (;;)
        syscall(SYS_exit_group, 0);
}

int anchor_start(int run, int waiter_socket, int *anchor)
{
    int pair[2];
    int proxy = getpid();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return -1;
    /* Without an exit signal, so that a launch which takes its job back gets no SIGCHLD. */
    *anchor = (int)syscall(SYS_clone, 0L, NULL, NULL, NULL, NULL);
    if (*anchor == 0) {
        for (size_t i = 0; i < launch.job.descriptor_count; i++)
            close(launch.job.descriptors[i]);
        close(launch.socket);
        close(waiter_socket);
        close(pair[1]);
        stand_for_group(run, proxy, pair[0]);
    }
    close(pair[0]);
    if (*anchor > 0)
        return pair[1];
    close(pair[1]);
    return -1;
}

void anchor_await(int socket, int run)
{
    struct message farewell;
    if (socket >= 0 && !message_await(socket, -1, &farewell, NULL))
        kill(-run, SIGKILL);
}
