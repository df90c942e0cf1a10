#include "common/system/keeper_state.h"

#include "common/system/scheduler.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 64 };

/* Not TMPDIR, which may be on the network, nor XDG_RUNTIME_DIR, which batch jobs lack. */
void keeper_folder(char *path, size_t size)
{
    snprintf(path, size, "/tmp/gpufast-%u", (unsigned)geteuid());
}

static void state_path(char path[PATH_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const char *const parts[] = {host, job_id(), getenv("CUDA_VISIBLE_DEVICES"),
                                 getenv("CUDA_DEVICE_ORDER")};
    const uint64_t prime = 0x100000001b3U; /* the name must stay what running keepers have */
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        hash = hash_bytes(hash, parts[i], parts[i] ? strlen(parts[i]) : 0);
        hash = (hash ^ (parts[i] ? 0x100U : 0x101U)) * prime;
    }
    keeper_folder(path, PATH_SIZE);
    snprintf(path + strlen(path), PATH_SIZE - strlen(path), "/keeper-%016" PRIx64, hash);
}

static int open_in_private_folder(const char *file, bool create)
{
    char path[PATH_SIZE];
    struct stat status;
    keeper_folder(path, sizeof path);
    if (create && mkdir(path, 0700) != 0 && errno != EEXIST)
        return -1;
    if (lstat(path, &status) != 0)
        return -1;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077)) {
        errno = EPERM;
        return -1;
    }
    return open(file, O_RDWR | O_CLOEXEC | O_NOFOLLOW | (create ? O_CREAT : 0), 0600);
}

int keeper_state_open(bool create)
{
    char path[PATH_SIZE];
    state_path(path);
    return open_in_private_folder(path, create);
}

int keeper_state_open_path(const char *path)
{
    return open_in_private_folder(path, false);
}

bool keeper_state_was_removed(int file)
{
    struct stat status;
    return fstat(file, &status) != 0 || status.st_nlink == 0;
}

void keeper_state_remove(int file)
{
    char path[PATH_SIZE];
    state_path(path);
    if (!keeper_state_was_removed(file))
        unlink(path);
    keeper_folder(path, sizeof path);
    rmdir(path); /* fails while another keeper has its file there */
}

struct state {
    int64_t format;
    int64_t cold_start_ns;
};

void keeper_state_write(int file, int64_t cold_start_ns)
{
    (void)!pwrite(file, &(struct state){1, cold_start_ns}, sizeof(struct state), 0);
}

int64_t keeper_state_cold_start(int file)
{
    struct state state;
    return pread(file, &state, sizeof state, 0) == sizeof state && state.format == 1
               ? state.cold_start_ns
               : 0;
}

static struct flock byte_of(enum keeper_lock lock)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
}

bool keeper_state_lock(int file, enum keeper_lock lock)
{
    struct flock byte = byte_of(lock);
    return fcntl(file, F_SETLK, &byte) == 0;
}

int keeper_state_holder(int file, enum keeper_lock lock)
{
    struct flock byte = byte_of(lock);
    if (fcntl(file, F_GETLK, &byte) != 0 || byte.l_type == F_UNLCK)
        return 0;
    return byte.l_pid > 0 ? byte.l_pid : -1;
}
