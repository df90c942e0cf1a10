#include "cli/batch/kinds.h"

#include "cli/probe/preload.h"
#include "common/batch/protocol.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct kind kinds[MAX_KINDS];

static void release(struct kind *kind)
{
    if (kind->identity)
        close(kind->executable);
    void *parts[] = {kind->folder, kind->arguments.each, kind->arguments.start,
                     kind->environment.each, kind->environment.start};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        free(parts[i]);
    *kind = (struct kind){0};
}

static bool note(struct kind *kind, uint64_t identity, int pid)
{
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    *kind = (struct kind){.identity = identity,
                          .executable = open(path, O_PATH | O_CLOEXEC),
                          .arguments = process_strings(pid, "cmdline"),
                          .environment = process_strings(pid, "environ")};
    snprintf(path, sizeof path, "/proc/%d/cwd", pid);
    kind->folder = realpath(path, NULL);
    if (fstat(kind->executable, &status) != 0)
        return false;
    kind->changed = status.st_ctim;
    return kind->folder && kind->arguments.each && kind->arguments.count &&
           kind->environment.each && prlimit(pid, RLIMIT_STACK, NULL, &kind->stack) == 0;
}

struct kind *kind_of(uint64_t identity, int pid)
{
    struct kind *oldest = NULL;
    for (struct kind *kind = kinds; kind < kinds + MAX_KINDS; kind++) {
        if (kind->identity == identity && identity)
            return kind;
        if (!kind->wanted && (!oldest || kind->seen_at < oldest->seen_at))
            oldest = kind;
    }
    if (!oldest)
        return NULL;
    release(oldest);
    if (note(oldest, identity, pid))
        return oldest;
    release(oldest);
    return NULL;
}

static _Noreturn void become_standby(const struct kind *kind, int socket, pid_t server)
{
    enum { SPARE_VARIABLES = 512 }; /* a launch's environment is written over this one's */
    struct list environment = {0};
    list_add(&environment, text_of(STANDBY_VARIABLE "=%" PRIx64, kind->identity));
    list_extend(&environment, kind->environment.each);
    for (int i = 0; i < SPARE_VARIABLES; i++)
        list_add(&environment, "_=");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(socket, STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    (void)!chdir(kind->folder);
    setrlimit(RLIMIT_STACK, &kind->stack);
    /* Without the shim in it, the program would run a job that nobody has asked for. */
    struct stat status;
    if (getppid() == server && library_path() && fstat(kind->executable, &status) == 0 &&
        status.st_ctim.tv_sec == kind->changed.tv_sec &&
        status.st_ctim.tv_nsec == kind->changed.tv_nsec)
        fexecve(kind->executable, kind->arguments.each, environment.items);
    message_say(STDIN_FILENO, MESSAGE_UNFIT, 0, "the program's file has changed");
    _exit(1);
}

int kind_start_standby(const struct kind *kind, int socket)
{
    pid_t server = getpid();
    pid_t child = fork();
    if (child == 0)
        become_standby(kind, socket, server);
    return child;
}
