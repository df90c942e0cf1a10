/* How a run finds its proxy. The proxy holds a lock on one byte of /dev/null, whose offset is the
 * run's pid, so this still works after the run has called execve. */
#include "shim/standby/proxy/notes.h"

#include "common/batch/batch.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_BYTE ((off_t)0x68 << 56)

static struct {
    int run;
    int proxy;
} known;

int served_announce(int standby)
{
    int file = open("/dev/null", O_RDONLY | O_CLOEXEC);
    fcntl(file, F_SETLK,
          &(struct flock){.l_type = F_RDLCK, .l_start = FIRST_BYTE + standby, .l_len = 1});
    return file;
}

void served_note_proxy(int proxy)
{
    known.run = getpid();
    known.proxy = proxy;
}

/* Raw calls, since any process of a batch may come here, and at any time. */
int served_proxy(void)
{
    if (!known.run && !variable_in(environ, BATCH_VARIABLE))
        return 0;
    int own = (int)syscall(SYS_getpid);
    if (known.run)
        return known.run == own ? known.proxy : 0;
    KEEP_ERRNO();
    struct flock byte = {.l_type = F_WRLCK, .l_start = FIRST_BYTE + own, .l_len = 1};
    long file = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDONLY | O_CLOEXEC);
    bool found =
        syscall(SYS_fcntl, file, F_GETLK, &byte) == 0 && byte.l_type == F_RDLCK && byte.l_len == 1;
    syscall(SYS_close, file);
    return found ? byte.l_pid : 0;
}

void proxy_ask_to_lead(int proxy, enum leadership what)
{
    siginfo_t request = {.si_signo = PROXY_SIGNAL, .si_code = SI_QUEUE};
    request.si_value.sival_ptr = (void *)what;
    syscall(SYS_rt_sigqueueinfo, proxy, PROXY_SIGNAL, &request);
}

void served_let_proxy_lead(int proxy, enum leadership what)
{
    enum { STEP_US = 200, MOST_STEPS = 10000 };
    KEEP_ERRNO();
    proxy_ask_to_lead(proxy, what);
    for (int step = 0; step < MOST_STEPS && getpgid(proxy) != proxy && kill(proxy, 0) == 0; step++)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = STEP_US * 1000L}, NULL);
}

int served_parent(int real_parent)
{
    KEEP_ERRNO();
    int proxy = served_proxy();
    struct process process;
    return proxy > 0 && process_read(proxy, &process) ? process.parent : real_parent;
}
