#include "cli/report/compact.h"

#include "cli/report/record.h"
#include "common/system/records.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MERGING ".merging-"
#define LOCK ".merging.lock"
#define DRAFT "draft"
#define DAY_PATTERN "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"

/* Other users may write in the folder, so no link is followed, and no pipe is waited for. */
enum { PLAINLY = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, NAME_SIZE = 40 };

static struct {
    char today[NAME_SIZE];
    long merged;
    long failed;
    char bytes[1 << 16];
} merge;

const char *day_of(int64_t time)
{
    static char day[NAME_SIZE];
    struct tm parts = {0};
    localtime_r(&(time_t){time}, &parts);
    strftime(day, sizeof day, "%F", &parts);
    return day;
}

static const char *day_file(const char *day)
{
    static char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.10s.jsonl", day);
    return name;
}

bool is_merged_already(int folder, const char *name)
{
    return fnmatch(MERGING DAY_PATTERN, name, 0) == 0 &&
           faccessat(folder, day_file(name + strlen(MERGING)), F_OK, 0) == 0;
}

void hold_off_merges(const char *folder)
{
    flock(open(text_of("%s/" LOCK, folder), O_RDONLY | PLAINLY), LOCK_SH);
}

static void fail(const char *name)
{
    if (!merge.failed++)
        warning("cannot merge %s: %s", name, strerror(errno));
}

static void each_in(int folder, void (*visit)(int folder, const char *name, void *data), void *data)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", folder);
    if (!folder_each(path, visit, data))
        fail("a folder");
}

static int open_own_folder(int parent, const char *name)
{
    struct stat status;
    int folder = openat(parent, name, O_DIRECTORY | PLAINLY);
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid()))
        return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

struct draft {
    FILE *file;
    bool is_whole;
};

static void append(int folder, const char *name, void *data)
{
    struct draft *draft = data;
    if (strcmp(name, DRAFT) == 0)
        return;
    int file = openat(folder, name, O_RDONLY | PLAINLY);
    char last = '\n';
    ssize_t size = 0;
    while ((size = read(file, merge.bytes, sizeof merge.bytes)) > 0) {
        fwrite(merge.bytes, 1, (size_t)size, draft->file);
        last = merge.bytes[size - 1];
    }
    if (last != '\n')
        fputc('\n', draft->file);
    draft->is_whole &= size == 0;
    close(file);
}

static bool write_day(int folder, int merging, const char *day)
{
    struct draft draft = {
        fdopen(openat(merging, DRAFT, O_WRONLY | O_CREAT | O_TRUNC | PLAINLY, 0666), "w"), true};
    if (!draft.file)
        return false;
    long failed = merge.failed;
    each_in(merging, append, &draft);
    draft.is_whole &= failed == merge.failed && fflush(draft.file) == 0 && !ferror(draft.file) &&
                      fsync(fileno(draft.file)) == 0;
    return fclose(draft.file) == 0 && draft.is_whole &&
           renameat(merging, DRAFT, folder, day_file(day)) == 0 && fsync(folder) == 0;
}

static void remove_file(int folder, const char *name, void *unused)
{
    (void)unused;
    unlinkat(folder, name, 0);
}

static void finish_day(int folder, const char *name, void *unused)
{
    if (fnmatch(MERGING DAY_PATTERN, name, 0) != 0)
        return;
    int merging = open_own_folder(folder, name);
    if (merging >= 0 &&
        (is_merged_already(folder, name) || write_day(folder, merging, name + strlen(MERGING))))
        each_in(merging, remove_file, unused);
    if (merging < 0 || unlinkat(folder, name, AT_REMOVEDIR) != 0)
        fail(name);
    close(merging);
}

/* NULL unless the file is one whole record, so none that is being written is taken. */
static const char *day_of_file(int folder, const char *name)
{
    int file = openat(folder, name, O_RDONLY | PLAINLY);
    ssize_t size = pread(file, merge.bytes, sizeof merge.bytes, 0);
    close(file);
    if (size <= 0 || memchr(merge.bytes, '\n', (size_t)size) != merge.bytes + size - 1)
        return NULL;
    struct record record;
    json_t *json = json_loadb(merge.bytes, (size_t)size, 0, NULL);
    const char *day = record_read(json, &record) ? day_of(record.time) : NULL;
    json_decref(json);
    return day && fnmatch(DAY_PATTERN, day, 0) == 0 ? day : NULL;
}

/* A .merging-DAY that is there beside DAY.jsonl could not be removed, and would hide the record. */
static void take_file(int folder, const char *name, const char *day)
{
    char place[NAME_SIZE];
    snprintf(place, sizeof place, MERGING "%.10s", day);
    bool is_new = mkdirat(folder, place, 0755) == 0;
    int merging = open_own_folder(folder, place);
    if (is_new && merging >= 0)
        renameat(folder, day_file(day), merging, day_file(day));
    if (merging < 0 || is_merged_already(folder, place) ||
        renameat(folder, name, merging, name) != 0)
        fail(name);
    else
        merge.merged++;
    close(merging);
}

static void compact_folder(int folder);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are */
static void take_entry(int folder, const char *name, void *unused)
{
    (void)unused;
    bool is_record =
        fnmatch("*.jsonl", name, 0) == 0 && fnmatch(DAY_PATTERN ".jsonl", name, 0) != 0;
    const char *day = is_record ? day_of_file(folder, name) : NULL;
    if (day && strcmp(day, merge.today) < 0)
        take_file(folder, name, day);
    int inner =
        day || starts_with(name, MERGING) ? -1 : openat(folder, name, O_DIRECTORY | PLAINLY);
    if (inner >= 0) {
        compact_folder(inner);
        close(inner);
    }
}

static void compact_folder(int folder)
{
    int lock = openat(folder, LOCK, O_RDWR | O_CREAT | PLAINLY, 0644);
    if (flock(lock, LOCK_EX) == 0) {
        each_in(folder, finish_day, NULL); /* what a kill has left */
        each_in(folder, take_entry, NULL);
        each_in(folder, finish_day, NULL);
    } else {
        fail("under the lock " LOCK);
    }
    close(lock);
}

int records_compact(char *const *folders)
{
    snprintf(merge.today, sizeof merge.today, "%s", day_of(time(NULL)));
    for (; *folders; folders++) {
        int folder = open(*folders, O_DIRECTORY | O_CLOEXEC);
        if (folder < 0)
            quit(STATUS_FAULT, "cannot read the folder %s: %s", *folders, strerror(errno));
        compact_folder(folder);
        close(folder);
    }
    printf("merged %ld file%s\n", merge.merged, merge.merged == 1 ? "" : "s");
    return merge.failed ? STATUS_FAULT : 0;
}
