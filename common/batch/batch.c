#include "common/batch/batch.h"

#include "common/system/processes.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

const char *batch_path(const char *name, char path[BATCH_PATH_SIZE])
{
    const char *value = secure_getenv(BATCH_VARIABLE);
    const char *colon = value ? strchr(value, ':') : NULL;
    return colon && snprintf(path, BATCH_PATH_SIZE, "%s/%s", colon + 1, name) < BATCH_PATH_SIZE
               ? path
               : NULL;
}

int batch_pid(void)
{
    const char *value = getenv(BATCH_VARIABLE);
    return value ? (int)strtol(value, NULL, 10) : 0;
}

bool batch_is_above(void)
{
    char path[BATCH_PATH_SIZE];
    /* A pid alone may be another host's. */
    return batch_path(BATCH_TALLY, path) && access(path, F_OK) == 0 &&
           process_descends_from(getpid(), batch_pid());
}

void batch_count(const struct tally *tally)
{
    char path[BATCH_PATH_SIZE];
    struct rlimit limit; /* under one, the write could raise SIGXFSZ */
    if (!batch_path(BATCH_TALLY, path) || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        limit.rlim_cur < INT32_MAX)
        return;
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    (void)!write(file, tally, sizeof *tally);
    close(file);
}
