/* How a run finds its proxy. The proxy holds a lock on one byte of /dev/null, whose offset is the
 * run's pid, so this still works after the run has called execve. */
#include "shim/standby/job.h"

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

int served_parent(int real_parent)
{
    KEEP_ERRNO();
    int proxy = served_proxy();
    struct process process;
    return proxy > 0 && process_read(proxy, &process) ? process.parent : real_parent;
}
