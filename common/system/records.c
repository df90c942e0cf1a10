#include "common/system/records.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *file_start(const char *path, char *text, size_t size)
{
    ssize_t length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0) {
        length = read(file, text, size - 1);
        close(file);
    }
    text[length > 0 ? length : 0] = '\0';
    return text;
}

bool file_create(const char *path, unsigned mode, const char *bytes, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG; /* the write would raise SIGXFSZ */
        return false;
    }
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return false;
    errno = ENOSPC; /* what a short write means */
    bool whole = write(file, bytes, size) == (ssize_t)size;
    if (close(file) == 0 && whole)
        return true;
    int error = errno;
    unlink(path);
    errno = error;
    return false;
}

void folders_make_for(char *path, unsigned mode)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, mode);
        *slash = '/';
    }
}

bool folder_each(const char *path, void (*visit)(int folder, const char *name, void *data),
                 void *data)
{
    int folder = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    _Alignas(struct dirent64) char rows[1024];
    long size = 0;
    while ((size = syscall(SYS_getdents64, folder, rows, sizeof rows)) > 0)
        for (long at = 0; at < size;) {
            const struct dirent64 *row = (const struct dirent64 *)(rows + at);
            if (strcmp(row->d_name, ".") != 0 && strcmp(row->d_name, "..") != 0)
                visit(folder, row->d_name, data);
            at += row->d_reclen;
        }
    syscall(SYS_close, folder);
    return size == 0;
}

bool files_are_same(const char *one, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool record_find(const char *path, char end, char *record, size_t size,
                 bool (*matches)(const char *record, const void *data), const void *data)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char bytes[1024];
    size_t length = 0;
    bool found = false;
    for (ssize_t count = 0; !found && (count = read(file, bytes, sizeof bytes)) > 0;)
        for (ssize_t i = 0; i < count && !found; i++) {
            if (bytes[i] == end) {
                record[length] = '\0';
                length = 0;
                found = matches(record, data);
            } else if (length < size - 1) {
                record[length++] = bytes[i];
            }
        }
    close(file);
    return found;
}

bool record_starts_with(const char *record, const void *prefix)
{
    return starts_with(record, prefix);
}

static bool maps_address(const char *line, const void *address)
{
    char *rest = NULL;
    return (uintptr_t)address >= strtoumax(line, &rest, 16) &&
           (uintptr_t)address < strtoumax(rest + 1, NULL, 16);
}

bool mapping_at(const void *address, char *line, size_t size)
{
    return record_find("/proc/self/maps", '\n', line, size, maps_address, address);
}
