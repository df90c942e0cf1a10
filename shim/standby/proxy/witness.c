/* A signal does not say whether it was sent to one process, to its group or to all processes of a
 * tree. So the proxy has two children that only report their own signals, and relay.c tells from
 * who else has had one. */
#include "shim/standby/proxy/notes.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int signals_open(uint64_t which)
{
    return (int)syscall(SYS_signalfd4, -1, &which, sizeof which, SFD_NONBLOCK | SFD_CLOEXEC);
}

bool signal_read(int signals, struct signal_report *report)
{
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) != sizeof info)
        return false;
    *report = (struct signal_report){(int)info.ssi_signo, (int)info.ssi_pid, info.ssi_uid,
                                     info.ssi_code == SI_QUEUE, info.ssi_ptr};
    return true;
}

static _Noreturn void report_signals(enum witness which, int proxy, int socket)
{
    prctl(PR_SET_PDEATHSIG, (long)SIGCONT); /* a stopped one could never exit */
    if (which == CHILD_WITNESS)
        setsid();
    take_title("gpufast-witness");
    descriptors_close_all_but(socket);
    (void)!chdir("/");
    struct pollfd watched[] = {{socket, POLLIN, 0}, {signals_open(UINT64_MAX), POLLIN, 0}};
    for (struct note note = {0};;) {
        poll(watched, COUNT_OF(watched), -1);
        if (watched[0].revents && !note_receive(socket, &note))
            syscall(SYS_exit_group, 0);
        for (struct signal_report signal; signal_read(watched[1].fd, &signal);)
            if (signal.sender != proxy)
                note_send(socket, (struct note){NOTE_SIGNAL, .signal = signal});
        if (watched[0].revents)
            note_send(socket, note);
    }
}

int witness_start(enum witness which, int *socket)
{
    int pair[2];
    int proxy = getpid();
    *socket = -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return -1;
    /* Without an exit signal, so that a launch which takes its job back gets no SIGCHLD. */
    int witness = (int)syscall(SYS_clone, 0L, NULL, NULL, NULL, NULL);
    if (witness == 0)
        report_signals(which, proxy, pair[0]);
    close(pair[0]);
    if (witness > 0)
        *socket = pair[1];
    else
        close(pair[1]);
    return witness;
}
