/* What an import has found at a path. A run checks thousands of these as it asks for a library. */
#include "shim/python/host.h"

#include "common/system/records.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The path and its NUL follow. */
struct __attribute__((packed)) record {
    uint64_t version; /* 0 if nothing is there */
    uint64_t listing; /* with FILE_LISTED */
    uint32_t key;     /* a digest of the path, `how` and `version` */
    uint8_t how;
};

/* struct statx, which glibc 2.17 lacks. */
struct status {
    uint32_t before_mode[7];
    uint16_t mode;
    uint64_t inode;
    uint64_t size;
    uint64_t before_change[6];
    int64_t change_seconds;
    uint32_t change_ns;
    uint64_t rest[18];
};

/* On NFS, open asks the server where stat trusts its cache. So a file that the import has opened is
 * checked as strictly as that. */
static struct status status_of(const char *path, int how)
{
    enum { CALL_STATX = 332, FORCE_SYNC = 0x2000, BASIC_STATS = 0x7ff };
    struct status status = {0};
    int flags =
        (how & FILE_FOLLOWED ? 0 : AT_SYMLINK_NOFOLLOW) | (how & FILE_OPENED ? FORCE_SYNC : 0);
    if (syscall(CALL_STATX, AT_FDCWD, path, flags, BASIC_STATS, &status) != 0)
        status.mode = 0;
    return status;
}

/* Any new entry changes a directory's time, so that counts only if the import has listed it. */
static uint64_t version_of(const struct status *status, int how)
{
    uint64_t facts[] = {status->inode, status->size, (uint64_t)status->change_seconds,
                        status->change_ns};
    bool has_contents = S_ISREG(status->mode) || S_ISLNK(status->mode) ||
                        (S_ISDIR(status->mode) && (how & FILE_LISTED));
    return has_contents ? hash_bytes(HASH_START, facts, sizeof facts) : status->mode & S_IFMT;
}

static void add_name(int folder, const char *name, void *sum)
{
    (void)folder;
    if (strcmp(name, "__pycache__") != 0)
        *(uint64_t *)sum += hash_text(HASH_START, name);
}

static uint64_t listing_of(const char *path)
{
    uint64_t sum = 1;
    return folder_each(path, add_name, &sum) ? sum : 0;
}

/* A file's time advances in steps of a few ms, so a write just after ours could leave it as it is.
 */
static void await_next_tick(const struct status *status)
{
    enum { TICK_US = 20000 };
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t age_us =
        (now.tv_sec - status->change_seconds) * 1000000 + (now.tv_nsec - status->change_ns) / 1000;
    if (S_ISREG(status->mode) && age_us >= 0 && age_us < TICK_US)
        usleep(TICK_US);
}

size_t file_describe(const char *path, int how, char *end, size_t room)
{
    size_t size = sizeof(struct record) + strlen(path) + 1;
    if (size > room)
        return 0;
    struct status status = status_of(path, how);
    await_next_tick(&status);
    struct record record = {version_of(&status, how), .how = (uint8_t)how};
    record.listing = how & FILE_LISTED ? listing_of(path) : 0;
    record.key = (uint32_t)(hash_text(record.version + (uint64_t)how, path) >> 16) | 1;
    memcpy(mempcpy(end, &record, sizeof record), path, strlen(path) + 1);
    return size;
}

const char *files_changed(const char *records, size_t size)
{
    enum { RECENT = 128 };
    const char *recent[RECENT] = {0}; /* each module's records name sys.path's directories again */
    for (const char *at = records, *next = NULL; at < records + size; at = next) {
        struct record record;
        const char *path = at + sizeof record;
        memcpy(&record, at, sizeof record);
        next = path + strlen(path) + 1;
        const char **same = &recent[record.key / 2 % RECENT];
        if (*same && memcmp(*same, at, (size_t)(next - at)) == 0)
            continue;
        *same = at;
        struct status status = status_of(path, record.how);
        if (version_of(&status, record.how) != record.version &&
            (!record.listing || listing_of(path) != record.listing))
            return path;
    }
    return NULL;
}
