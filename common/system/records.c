#include "common/system/records.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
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
