#include "shim/guard/acts.h"

#include "common/batch/protocol.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <unistd.h>

static struct {
    size_t count;
    struct shared_file {
        dev_t device;
        ino_t inode;
        int number;
    } shared[MAX_DESCRIPTORS];
    char bytecode[PATH_MAX];
} acts;

const char *act_word(enum act_kind kind)
{
#define WORD(id, word, sentence) word,
    static const char WORDS[][16] = {INWARD_ACTS(WORD) OUTWARD_ACTS(WORD)};
    return WORDS[kind];
}

const char *act_sentence(enum act_kind kind)
{
#define SENTENCE(id, word, sentence) sentence,
    static const char SENTENCES[][48] = {INWARD_ACTS(SENTENCE) OUTWARD_ACTS(SENTENCE)};
    return SENTENCES[kind];
}

const char *act_text(struct act act, const struct system_call *call)
{
    static char text[200];
    if (act.kind == ACT_UNKNOWN)
        snprintf(text, sizeof text, "%s (%ld)", act_sentence(act.kind), call->number);
    else
        snprintf(text, sizeof text, act.path ? "%s (%s)" : "%s", act_sentence(act.kind), act.path);
    return text;
}

enum { MEMORY_MAJOR = 1, NULL_MINOR = 3, ZERO_MINOR = 5, RANDOM_MINOR = 8, URANDOM_MINOR = 9 };

static bool is_device(const struct stat *status, unsigned minor_number)
{
    return S_ISCHR(status->st_mode) && status->st_rdev == makedev(MEMORY_MAJOR, minor_number);
}

void acts_prepare(const int *descriptors, size_t count, const char *bytecode)
{
    acts.count = 0;
    snprintf(acts.bytecode, sizeof acts.bytecode, "%s", bytecode);
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (fstat(descriptors[i], &status) == 0 && !is_device(&status, NULL_MINOR))
            acts.shared[acts.count++] =
                (struct shared_file){status.st_dev, status.st_ino, descriptors[i]};
    }
}

#if defined(__x86_64__)

/* Newer than the headers of glibc 2.17. */
enum {
    CALL_RENAMEAT2 = 316,
    CALL_GETRANDOM = 318,
    CALL_MEMFD_CREATE = 319,
    CALL_MEMBARRIER = 324,
    CALL_STATX = 332,
    CALL_RSEQ = 334,
    CALL_CLONE3 = 435,
    CALL_FACCESSAT2 = 439,
    OPEN_UNNAMED = 020000000 /* O_TMPFILE, without its O_DIRECTORY */
};

static struct act just(enum act_kind kind)
{
    return (struct act){kind, .standard = -1};
}

/* The number under which the process inherited this descriptor's file, or -1. A copy that dup has
 * made counts too. A terminal is often all three streams, so the descriptor's own number is best,
 * and else the highest standard one. */
static int inherited_as(long descriptor)
{
    struct stat status;
    int found = -1;
    if (fstat((int)descriptor, &status) != 0)
        return -1;
    for (const struct shared_file *file = acts.shared; file < acts.shared + acts.count; file++)
        if (file->device == status.st_dev && file->inode == status.st_ino &&
            found != (int)descriptor && (found < 0 || file->number <= STDERR_FILENO))
            found = file->number;
    return found;
}

/* `kind` for an inherited descriptor. Nobody else can tell what is done with any other. */
static struct act on_descriptor(long descriptor, enum act_kind kind)
{
    int number = inherited_as(descriptor);
    return (struct act){number < 0 ? ACT_NOTHING : kind,
                        .standard = number <= STDERR_FILENO ? number : -1};
}

/* A cache of bytecode, or its directory. CPython writes NAME.pyc.NUMBER, and then renames it. */
static bool is_bytecode(const char *path)
{
    if (!path)
        return false;
    const char *name = file_name(path);
    return strcmp(name, "__pycache__") == 0 ||
           (strstr(name, ".pyc") && strstr(path, "__pycache__/")) ||
           (*acts.bytecode && starts_with(path, acts.bytecode) &&
            (!path[strlen(acts.bytecode)] || path[strlen(acts.bytecode)] == '/'));
}

static struct act on_path(enum act_kind kind, long folder, long address, bool follows)
{
    const char *path = (const char *)address;
    if (!path || !*path)
        return kind == ACT_LOOK ? on_descriptor(folder, ACT_STREAM) : just(kind);
    if (is_bytecode(path))
        kind = ACT_NOTHING;
    else if (!act_is_effect(kind) && starts_with(path, "/proc/") &&
             (starts_with(path, "/proc/self") || starts_with(path, "/proc/thread-self") ||
              (path[6] >= '0' && path[6] <= '9')))
        kind = ACT_PROCESS;
    return (struct act){kind, path, (int)folder, follows, -1};
}

/* mkdir of what exists and unlink of what does not only look, and scripts often do both. */
static struct act write_unless(bool exists, long folder, long path)
{
    struct stat status;
    bool found = fstatat((int)folder, (const char *)path, &status, AT_SYMLINK_NOFOLLOW) == 0;
    return on_path(found == exists ? ACT_LOOK : ACT_WRITE, folder, path, false);
}

static struct act of_open(long folder, long path, long flags)
{
    struct stat status = {0};
    fstatat((int)folder, (const char *)path, &status, 0);
    enum act_kind kind = ACT_LOOK;
    if (is_device(&status, RANDOM_MINOR) || is_device(&status, URANDOM_MINOR))
        kind = ACT_ENTROPY;
    else if (is_device(&status, NULL_MINOR) || is_device(&status, ZERO_MINOR) ||
             ((flags & OPEN_UNNAMED) && S_ISDIR(status.st_mode)))
        kind = ACT_NOTHING;
    else if (S_ISCHR(status.st_mode) && starts_with((const char *)path, "/dev/nvidia"))
        kind = ACT_CARD; /* most of the driver's devices have no fixed number */
    else if (status.st_mode && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        kind = ACT_DEVICE;
    else if (flags & (O_ACCMODE | O_CREAT | O_TRUNC))
        kind = ACT_WRITE;
    else if (flags & O_DIRECTORY)
        kind = ACT_LIST;
    return on_path(kind, folder, path, !(flags & O_NOFOLLOW));
}

static struct act of_ioctl(long descriptor, unsigned request)
{
    enum { GET_TERMIOS2 = (int)0x802c542aU };
    struct stat status = {0};
    if (request == TCGETS || (int)request == GET_TERMIOS2)
        return on_descriptor(descriptor, ACT_TERMINAL);
    if (request == TIOCGWINSZ)
        return on_descriptor(descriptor, ACT_STREAM);
    if (request == FIOCLEX || request == FIONCLEX)
        return just(ACT_NOTHING);
    fstat((int)descriptor, &status);
    if (inherited_as(descriptor) >= 0)
        return just(ACT_INPUT);
    return just(request == FIONBIO        ? ACT_NOTHING
                : S_ISCHR(status.st_mode) ? ACT_CARD
                                          : ACT_UNKNOWN);
}

static struct act of_fcntl(long descriptor, int command)
{
    enum { OFD_SETLK = 37, OFD_SETLKW = 38 };
    if (command == F_GETFD || command == F_SETFD || command == F_GETFL || command == F_DUPFD ||
        command == F_DUPFD_CLOEXEC)
        return just(ACT_NOTHING);
    if (command == F_SETFL)
        return on_descriptor(descriptor, ACT_INPUT);
    bool locks =
        command == F_SETLK || command == F_SETLKW || command == OFD_SETLK || command == OFD_SETLKW;
    return just(locks ? ACT_LOCK : ACT_UNKNOWN);
}

/* urllib3 tests for IPv6 by binding to port 0. Without listen, nobody can reach such a socket. */
static struct act of_bind(long descriptor, const struct sockaddr_in *address)
{
    int type = 0;
    getsockopt((int)descriptor, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    bool is_unreachable = type == SOCK_STREAM && address && inherited_as(descriptor) < 0 &&
                          (address->sin_family == AF_INET || address->sin_family == AF_INET6) &&
                          !address->sin_port;
    return just(is_unreachable ? ACT_NOTHING : ACT_SOCKET);
}

/* getpwuid first tries the socket of nscd, which few machines run. */
static struct act of_connect(const struct sockaddr_un *address)
{
    bool is_missing = address && address->sun_family == AF_UNIX && *address->sun_path == '/' &&
                      access(address->sun_path, F_OK) != 0;
    return just(is_missing ? ACT_NOTHING : ACT_SOCKET);
}

static struct act of_mmap(const long *arguments)
{
    bool is_file = !(arguments[3] & MAP_ANONYMOUS);
    if (is_file && inherited_as(arguments[4]) >= 0)
        return just(ACT_INPUT);
    return just((arguments[3] & MAP_SHARED) && (arguments[2] & PROT_WRITE) ? ACT_SHARED_MEMORY
                                                                           : ACT_NOTHING);
}

static struct act of_prctl(int option)
{
    enum { NAME_MEMORY = 0x53564d41, GET_THP_DISABLE = 42, GET_NO_NEW_PRIVS = 39 };
    if (option == NAME_MEMORY || option == PR_CAPBSET_READ || option == GET_THP_DISABLE ||
        option == GET_NO_NEW_PRIVS)
        return just(ACT_NOTHING);
    return just(option == PR_GET_NAME ? ACT_PROCESS : ACT_UNKNOWN);
}

static bool is_self(long pid)
{
    return !(int)pid || (int)pid == getpid();
}

static struct act of_file_call(long number, const long *a)
{
    switch (number) {
    case SYS_open:
        return of_open(AT_FDCWD, a[0], a[1]);
    case SYS_openat:
        return of_open(a[0], a[1], a[2]);
    case SYS_stat:
    case SYS_access:
    case SYS_statfs:
        return on_path(ACT_LOOK, AT_FDCWD, a[0], true);
    case SYS_lstat:
    case SYS_readlink:
        return on_path(ACT_LOOK, AT_FDCWD, a[0], false);
    case SYS_readlinkat:
        return on_path(ACT_LOOK, a[0], a[1], false);
    case SYS_faccessat:
        return on_path(ACT_LOOK, a[0], a[1], true);
    case SYS_newfstatat:
    case CALL_FACCESSAT2:
        return on_path(ACT_LOOK, a[0], a[1], !(a[3] & AT_SYMLINK_NOFOLLOW));
    case CALL_STATX:
        return on_path(ACT_LOOK, a[0], a[1], !(a[2] & AT_SYMLINK_NOFOLLOW));
    case SYS_mkdir:
        return write_unless(true, AT_FDCWD, a[0]);
    case SYS_mkdirat:
        return write_unless(true, a[0], a[1]);
    case SYS_unlink:
    case SYS_rmdir:
        return write_unless(false, AT_FDCWD, a[0]);
    case SYS_unlinkat:
        return write_unless(false, a[0], a[1]);
    case SYS_rename:
        return just(is_bytecode((const char *)a[0]) && is_bytecode((const char *)a[1]) ? ACT_NOTHING
                                                                                       : ACT_WRITE);
    case SYS_creat:
    case SYS_renameat:
    case CALL_RENAMEAT2:
    case SYS_link:
    case SYS_linkat:
    case SYS_symlink:
    case SYS_symlinkat:
    case SYS_chmod:
    case SYS_fchmod:
    case SYS_fchmodat:
    case SYS_truncate:
    case SYS_utimensat:
        return just(ACT_WRITE);
    case SYS_flock:
        return just(ACT_LOCK);
    case SYS_fstat:
        return on_descriptor(a[0], ACT_STREAM);
    case SYS_lseek:
        return on_descriptor(a[0], !a[1] && (int)a[2] == SEEK_CUR ? ACT_STREAM : ACT_INPUT);
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_getdents64:
        return on_descriptor(a[0], ACT_INPUT);
    case SYS_write:
    case SYS_writev:
        return on_descriptor(a[0], ACT_OUTPUT);
    case SYS_pwrite64:
    case SYS_ftruncate:
        return on_descriptor(a[0], ACT_WRITE);
    case SYS_ioctl:
        return of_ioctl(a[0], (unsigned)a[1]);
    case SYS_fcntl:
        return of_fcntl(a[0], (int)a[1]);
    case SYS_mmap:
        return of_mmap(a);
    default:
        return just(ACT_UNKNOWN);
    }
}

static struct act of_process_call(long number, const long *a)
{
    switch (number) {
    case SYS_getpid:
    case SYS_gettid:
    case SYS_getppid:
    case SYS_getpgrp:
    case SYS_getpgid:
    case SYS_getsid:
    case SYS_getpriority:
    case SYS_getrusage:
    case SYS_times:
        return just(ACT_PROCESS);
    case SYS_getcwd:
        return just(ACT_FOLDER);
    case SYS_sched_getaffinity:
        return just(ACT_PROCESSORS);
    case SYS_getrlimit:
        return just(ACT_LIMITS);
    case SYS_prlimit64:
        return just(!is_self(a[0]) ? ACT_UNKNOWN : a[2] ? ACT_SETTING : ACT_LIMITS);
    case SYS_sched_setaffinity:
        return just(is_self(a[0]) ? ACT_SETTING : ACT_UNKNOWN);
    case SYS_chdir:
    case SYS_fchdir:
    case SYS_umask:
    case SYS_setrlimit:
    case SYS_sigaltstack:
        return just(ACT_SETTING);
    case SYS_rt_sigaction: /* glibc handles two signals of its own from the first thread on */
        return just(a[1] && (int)a[0] != 32 && (int)a[0] != 33 ? ACT_HANDLER : ACT_NOTHING);
    case SYS_setfsuid: /* ncurses sets both to what they are, around each file that it opens */
        return just((uid_t)a[0] == geteuid() ? ACT_NOTHING : ACT_SETTING);
    case SYS_setfsgid:
        return just((gid_t)a[0] == getegid() ? ACT_NOTHING : ACT_SETTING);
    case SYS_prctl:
        return of_prctl((int)a[0]);
    case CALL_GETRANDOM: /* Rust seeds its hash tables with GRND_INSECURE */
        return just(!a[1] || (a[2] & 4) ? ACT_NOTHING : ACT_ENTROPY);
    case SYS_clone:
        return just(a[0] & CLONE_THREAD ? ACT_THREAD : ACT_COMMAND);
    case CALL_CLONE3:
        return just(a[0] && (*(const uint64_t *)a[0] & CLONE_THREAD) ? ACT_THREAD : ACT_COMMAND);
    case SYS_fork:
    case SYS_vfork:
    case SYS_execve:
    case SYS_wait4:
    case SYS_waitid:
        return just(ACT_COMMAND);
    case SYS_kill:
    case SYS_tgkill: /* as abort and raise do */
        return just((int)a[0] == getpid() ? ACT_HANDLER : ACT_SIGNAL);
    case SYS_alarm:
    case SYS_setitimer:
    case SYS_timer_create:
        return just(ACT_SIGNAL);
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_pause:
    case SYS_poll:
    case SYS_ppoll:
    case SYS_select:
    case SYS_pselect6:
    case SYS_epoll_wait:
        return just(ACT_SLEEP);
    case SYS_bind:
        return of_bind(a[0], (const struct sockaddr_in *)a[1]);
    case SYS_connect:
        return of_connect((const struct sockaddr_un *)a[1]);
    case SYS_listen:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_recvfrom:
    case SYS_recvmsg:
        return just(ACT_SOCKET);
    case SYS_exit_group:
        return just(ACT_EXIT);
    default:
        return of_file_call(number, a);
    }
}

struct act act_of(const struct system_call *call)
{
    /* clang-format off */
    static const short HARMLESS[] = {
        SYS_close, SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore,
        SYS_mbind, SYS_get_mempolicy, SYS_futex, SYS_sched_yield, SYS_rt_sigreturn, SYS_dup,
        SYS_dup2, SYS_dup3, SYS_pipe, SYS_pipe2, SYS_socket, SYS_socketpair, SYS_eventfd2,
        SYS_epoll_create1, SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_fstatfs, SYS_fadvise64, SYS_getuid,
        SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups,
        SYS_capget, SYS_uname, SYS_sysinfo, SYS_arch_prctl, SYS_sched_getparam,
        SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min,
        SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_time, SYS_getcpu,
        SYS_restart_syscall, CALL_MEMFD_CREATE, CALL_MEMBARRIER, CALL_RSEQ};
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(HARMLESS); i++)
        if (call->number == HARMLESS[i])
            return just(ACT_NOTHING);
    return of_process_call(call->number, call->arguments);
}

#else

struct act act_of(const struct system_call *call)
{
    (void)call;
    return (struct act){ACT_UNKNOWN, .standard = -1};
}

#endif
