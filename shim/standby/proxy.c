/* The launched process, while a standby runs its job. It passes signals on, and stops and ends as
 * the run does. */
#include "shim/standby/job.h"

#include "shim/core/orphan.h"
#include "shim/core/state/signals.h"

#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc keeps this signal for itself, so no user sends it. */
enum { PARENT_DIED = 32, LOOK_AGAIN_MS = 1000 };

static struct {
    int socket;
    int run;
    int waiter;
    /* The run is in this process group, so it has had every signal for the group, and must not get
     * it twice. The twin is a child that only collects signals: one that it has had too was for the
     * group. */
    int twin;
    uint64_t twin_had;
    _Alignas(16) char twin_stack[4096];
} proxy;

static int collect_signals(void *parent)
{
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    while (syscall(SYS_getppid) == (long)parent)
        syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
    return 0;
}

static void start_twin(void)
{
    proxy.twin = libc_clone(collect_signals, proxy.twin_stack + sizeof proxy.twin_stack,
                            CLONE_VM | CLONE_FILES | CLONE_FS, (void *)(long)getpid());
}

static void end_twin(int twin)
{
    if (twin > 0 && kill(twin, SIGKILL) == 0)
        waitpid(twin, NULL, __WALL);
}

/* It never takes a signal, so a new twin replaces one that has any. */
static bool was_for_group(unsigned number)
{
    uint64_t bit = (uint64_t)1 << (number - 1);
    if (!(proxy.twin_had & bit)) {
        usleep(1000); /* pkill comes to the twin a moment later */
        process_file(proxy.twin, "status", launch.status, sizeof launch.status);
        uint64_t pending = strtoull(status_value("ShdPnd"), NULL, 16);
        if (pending || !process_is_alive(proxy.twin)) {
            int old = proxy.twin;
            start_twin();
            end_twin(old);
        }
        proxy.twin_had |= pending;
    }
    bool had = proxy.twin_had & bit;
    proxy.twin_had &= ~bit;
    return had;
}

static void pass_on(const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    if (number == PARENT_DIED) {
        message_say(proxy.socket, MESSAGE_PARENT_DIED, 0);
        return;
    }
    /* A run that has left the group would still be in it if it had been its leader. */
    bool has_own_group = getpgid(proxy.run) == proxy.run && getpgid(0) == getpid();
    if ((was_for_group(info->ssi_signo) && !has_own_group) || (int)info->ssi_pid == proxy.waiter ||
        (int)info->ssi_pid == proxy.run)
        return;
    siginfo_t queued = {.si_signo = number, .si_code = SI_QUEUE};
    queued.si_pid = (pid_t)info->ssi_pid;
    queued.si_uid = info->ssi_uid;
    queued.si_value.sival_ptr = (void *)info->ssi_ptr;
    if (info->ssi_code == SI_QUEUE)
        syscall(SYS_rt_sigqueueinfo, proxy.run, number, &queued);
    else
        kill(proxy.run, number);
}

static void raise_with_default_action(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
    signals_set_mask(~((uint64_t)1 << (number - 1)));
    signals_set_mask(UINT64_MAX);
}

static void follow(int status)
{
    if (WIFSTOPPED(status)) {
        if (process_is_stopped(proxy.run)) /* not continued since */
            raise_with_default_action(WSTOPSIG(status));
        message_say(proxy.socket, MESSAGE_PROXY, 0);
        return;
    }
    end_twin(proxy.twin);
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0L); /* the run has written the core file */
        raise_with_default_action(WTERMSIG(status));
    }
    syscall(SYS_exit_group, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

/* A reader must see the end when the run closes a pipe. Closing /dev/null would drop the lock of
 * served_announce. */
static void close_launchs_descriptors(void)
{
    struct stat null = {0};
    stat("/dev/null", &null);
    for (size_t i = 0; i < launch.job.descriptor_count; i++) {
        struct stat status;
        if (fstat(launch.job.descriptors[i], &status) != 0 || status.st_ino != null.st_ino ||
            status.st_dev != null.st_dev)
            close(launch.job.descriptors[i]);
    }
}

void proxy_run(int waiter_socket, int run)
{
    static struct message message;
    sigset_t all;
    memset(&all, 0xff, sizeof all);
    signals_set_mask(UINT64_MAX);
    proxy.socket = waiter_socket;
    proxy.run = run;
    proxy.waiter = socket_peer(waiter_socket);
    start_twin();
    prctl(PR_SET_PDEATHSIG, (long)PARENT_DIED);
    message_say(waiter_socket, MESSAGE_PROXY, 0);
    message_say(launch.socket, MESSAGE_PROXY, 0);
    close(launch.socket);
    close_launchs_descriptors();
    struct pollfd watched[] = {{waiter_socket, POLLIN, 0},
                               {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0}};
    for (;;) {
        if (poll(watched, COUNT_OF(watched), LOOK_AGAIN_MS) == 0 &&
            process_is_stopped(proxy.waiter))
            kill(proxy.waiter, SIGCONT);
        for (struct signalfd_siginfo info; read(watched[1].fd, &info, sizeof info) > 0;)
            pass_on(&info);
        proxy.twin_had = 0;
        if (!watched[0].revents)
            continue;
        /* Without its waiter the run's status is lost, so it must not go on. */
        if (!message_receive(waiter_socket, &message, NULL)) {
            kill(run, SIGKILL);
            message.number = SIGKILL;
        }
        follow(message.number);
    }
}
