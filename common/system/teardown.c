#include "common/system/teardown.h"

#include "common/system/records.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The marks are signal numbers for F_SETSIG, which does nothing without O_ASYNC. */
enum { DRIVER_MARK = 61, ANNOUNCEMENT_MARK = 62 };

/* An announcement is a lock on one byte of /dev/null, at this offset plus the time. Every user can
 * see it there, and nothing is left to remove. */
#define FIRST_BYTE ((off_t)0x67 << 56)
enum { OFD_GETLK = 36, OFD_SETLK = 37 }; /* from Linux 3.15 on */

void teardown_mark(int descriptor)
{
    fcntl(descriptor, F_SETSIG, DRIVER_MARK);
}

bool teardown_is_marked(int descriptor)
{
    return syscall(SYS_fcntl, descriptor, F_GETSIG) == DRIVER_MARK;
}

static void look_for_mark(int folder, const char *name, void *found)
{
    (void)folder;
    *(bool *)found = *(bool *)found || teardown_is_marked((int)strtol(name, NULL, 10));
}

bool teardown_has_device(void)
{
    bool found = false;
    folder_each("/proc/self/fd", look_for_mark, &found);
    return found;
}

static void close_if_marked(int folder, const char *name, void *mark)
{
    (void)folder;
    int descriptor = (int)strtol(name, NULL, 10);
    if (fcntl(descriptor, F_GETSIG) == *(int *)mark)
        close(descriptor);
}

void teardown_finish(void)
{
    folder_each("/proc/self/fd", close_if_marked, &(int){DRIVER_MARK});
    folder_each("/proc/self/fd", close_if_marked, &(int){ANNOUNCEMENT_MARK});
}

int teardown_announce(void)
{
    int file = open("/dev/null", O_RDONLY | O_CLOEXEC);
    fcntl(file, F_SETSIG, ANNOUNCEMENT_MARK);
    fcntl(file, OFD_SETLK,
          &(struct flock){.l_type = F_RDLCK, .l_start = FIRST_BYTE + now_ns(), .l_len = 1});
    return file;
}

bool teardown_is_under_way(int64_t time)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = FIRST_BYTE, .l_len = time};
    int file = open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool found = fcntl(file, OFD_GETLK, &range) == 0 && range.l_type == F_RDLCK && range.l_len == 1;
    close(file);
    return found;
}
