/* Reads folders of records, one line at a time. */
#include "cli/report/record.h"

#include "cli/report/compact.h"
#include "cli/util/cli.h"
#include "cli/util/text.h"
#include "common/report_format.h"

#include <dirent.h>
#include <fnmatch.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The shim writes at most 32 KiB. The progress bar counts thousandths of the bytes. */
enum { LONGEST_LINE = 1 << 16, STEPS = 1000 };

static struct {
    void (*visit)(const struct record *record);
    struct skipped skipped;
    double bytes_read;
    double total_bytes;
    int steps_shown;
} reader;

static void add_size(const char *path, const struct stat *status)
{
    (void)path;
    reader.total_bytes += S_ISREG(status->st_mode) ? (double)status->st_size : 0;
}

static void take_line(const char *line, size_t size)
{
    size_t start = starts_with(line, "\xef\xbb\xbf") ? 3 : 0;
    if (start + strspn(line + start, " \t\r") == size)
        return;
    struct record record;
    json_t *json = size < LONGEST_LINE ? json_loadb(line + start, size - start, 0, NULL) : NULL;
    if (record_read(json, &record))
        reader.visit(&record);
    else
        ++*(json_integer_value(json_object_get(json, "format")) > REPORT_FORMAT
                ? &reader.skipped.newer
                : &reader.skipped.damaged);
    json_decref(json);
}

/* Not getline, which would take memory for a damaged line of any length. */
static void read_lines(FILE *file)
{
    static char line[LONGEST_LINE + 1];
    for (int byte = 0; byte != EOF;) {
        size_t size = 0;
        while ((byte = getc_unlocked(file)) != EOF && byte != '\n')
            if (size < LONGEST_LINE)
                line[size++] = (char)byte;
        line[size] = '\0';
        take_line(line, size);
        reader.bytes_read += (double)size + (byte == '\n');
        for (; reader.steps_shown < STEPS && reader.total_bytes > 0 &&
               reader.steps_shown < reader.bytes_read / reader.total_bytes * STEPS;
             reader.steps_shown++)
            progress_step("reading");
    }
}

/* A folder comes here only if it cannot be opened. */
static void read_file(const char *path, const struct stat *status)
{
    if (S_ISDIR(status->st_mode) && access(path, W_OK | X_OK) == 0) {
        reader.skipped.unreadable++;
        warning("cannot read %s: its mode lets you leave records there, and not list them. Set "
                "GPUFAST_REPORT=%s/$USER for your runs, and sum up that folder.",
                path, shell_line(WORDS((char *)path)));
        return;
    }
    FILE *file = S_ISDIR(status->st_mode) ? NULL : fopen(path, "re");
    if (file)
        read_lines(file);
    if ((!file || ferror(file)) && !reader.skipped.unreadable++)
        warning("cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
}

struct file_id {
    dev_t device;
    ino_t inode;
};

static int by_id(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct file_id));
}

static bool is_new(void **seen, const struct stat *status)
{
    struct file_id *id = must(malloc(sizeof *id));
    *id = (struct file_id){status->st_dev, status->st_ino};
    if (*(struct file_id **)must(tsearch(id, seen, by_id)) == id)
        return true;
    free(id);
    return false;
}

typedef void file_action(const char *path, const struct stat *status);

/* Adds the folders in it to `waiting`, and passes over a link that leads nowhere. */
static void walk_folder(const char *path, DIR *listing, struct list *waiting, file_action *action)
{
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        struct stat status;
        if (strcmp(entry->d_name, "..") == 0 || strcmp(entry->d_name, ".") == 0 ||
            fstatat(dirfd(listing), entry->d_name, &status, 0) != 0 ||
            is_merged_already(dirfd(listing), entry->d_name))
            continue;
        char *inner = text_of("%s/%s", path, entry->d_name);
        if (S_ISDIR(status.st_mode))
            list_add(waiting, text_of("%s", inner));
        else if (S_ISREG(status.st_mode) && fnmatch("*.jsonl", entry->d_name, 0) == 0)
            action(inner, &status);
        free(inner);
    }
}

/* Follows links, and takes no folder twice. Not nftw, which gives up at a link that leads to
 * itself, nor fts, which holds a whole folder in memory. */
static void walk(char *const *paths, file_action *action)
{
    void *seen = NULL;
    struct list waiting = list_of(paths, NULL);
    for (size_t named = waiting.count, i = 0; i < waiting.count; i++) {
        const char *path = waiting.items[i];
        struct stat status;
        bool exists = stat(path, &status) == 0;
        if (!exists && i < named)
            quit(STATUS_FAULT, "cannot read %s: %s", path, strerror(errno));
        if (!exists || !is_new(&seen, &status))
            continue;
        DIR *listing = S_ISDIR(status.st_mode) ? opendir(path) : NULL;
        if (listing) {
            walk_folder(path, listing, &waiting, action);
            closedir(listing);
        } else {
            action(path, &status);
        }
    }
    tdestroy(seen, free);
}

struct skipped records_read(char *const *paths, void (*visit)(const struct record *record))
{
    reader.visit = visit;
    for (char *const *path = paths; *path; path++)
        hold_off_merges(*path);
    walk(paths, add_size);
    progress_start(STEPS);
    walk(paths, read_file);
    progress_end();
    return reader.skipped;
}
