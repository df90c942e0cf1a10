#include "common/system/records.h"

#include <fcntl.h>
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
