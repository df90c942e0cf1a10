#include "common/batch/batch.h"

#include "common/system/processes.h"

#include <fcntl.h>
#include <inttypes.h>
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

static int open_for_writing(const char *name, int flags)
{
    char path[BATCH_PATH_SIZE];
    struct rlimit limit; /* under one, a write could raise SIGXFSZ */
    if (!batch_path(name, path) || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        limit.rlim_cur < INT32_MAX)
        return -1;
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
}

void batch_count(const struct tally *tally)
{
    int file = open_for_writing(BATCH_TALLY, O_WRONLY | O_APPEND);
    (void)!write(file, tally, sizeof *tally);
    close(file);
}

static int64_t lesser(int64_t own, int64_t other)
{
    return !own || (other && other < own) ? other : own;
}

struct start_times batch_least_times(uint64_t program, struct start_times own)
{
    char name[32];
    struct start_times least = {0};
    snprintf(name, sizeof name, BATCH_TIMES "%" PRIx64, program);
    int file = open_for_writing(name, O_RDWR | O_CREAT);
    (void)!pread(file, &least, sizeof least, 0);
    least = (struct start_times){lesser(own.init_ns, least.init_ns),
                                 lesser(own.context_ns, least.context_ns)};
    (void)!pwrite(file, &least, sizeof least, 0);
    close(file);
    return least;
}
