#include "log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void log_at(enum log_level level, const char *format, ...)
{
    if (settings()->log < level)
        return;
    int saved_errno = errno;
    char line[512];
    int prefix = snprintf(line, sizeof line, "gpufast[%d]: ", (int)getpid());
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + prefix, sizeof line - (size_t)prefix, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length] = '\n';
    (void)!write(STDERR_FILENO, line, length + 1);
    errno = saved_errno;
}
