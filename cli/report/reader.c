#include "cli/report/reader.h"

#include "cli/util/terminal.h"
#include "common/report_format.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

/* The shim writes at most 32 KiB. The progress bar counts thousandths of the bytes. */
enum { LONGEST_LINE = 1 << 16, STEPS = 1000 };

static void (*visit_record)(const struct record *record);
static struct skipped skipped;
static double total_bytes;
static double bytes_read;
static int steps_shown;

static bool is_record_file(const char *path, const struct stat *status, int kind,
                           const struct FTW *place)
{
    return kind == FTW_F &&
           (!place->level || (S_ISREG(status->st_mode) && fnmatch("*.jsonl", path, 0) == 0));
}

static int add_size(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    total_bytes += is_record_file(path, status, kind, place) ? (double)status->st_size : 0;
    return 0;
}

static void take_line(const char *line, size_t size)
{
    size_t start = starts_with(line, "\xef\xbb\xbf") ? 3 : 0;
    if (start + strspn(line + start, " \t\r") == size)
        return;
    struct record record;
    json_t *json = size < LONGEST_LINE ? json_loadb(line + start, size - start, 0, NULL) : NULL;
    if (record_read(json, &record))
        visit_record(&record);
    else
        ++*(json_integer_value(json_object_get(json, "format")) > REPORT_FORMAT ? &skipped.newer
                                                                                : &skipped.damaged);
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
        bytes_read += (double)size + (byte == '\n');
        for (; steps_shown < STEPS && total_bytes > 0 &&
               steps_shown < bytes_read / total_bytes * STEPS;
             steps_shown++)
            progress_step("reading");
    }
}

static int read_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    if (kind != FTW_DNR && !is_record_file(path, status, kind, place))
        return 0;
    FILE *file = kind == FTW_DNR ? NULL : fopen(path, "re");
    if (file)
        read_lines(file);
    if ((!file || ferror(file)) && !skipped.unreadable++)
        warning("cannot read %s: %s", path, strerror(kind == FTW_DNR ? EACCES : errno));
    if (file)
        fclose(file);
    return 0;
}

static void walk(char *const *paths, __typeof__(read_file) *action)
{
    for (; *paths; paths++)
        if (nftw(*paths, action, 16, 0) != 0)
            quit(STATUS_FAULT, "cannot read %s: %s", *paths, strerror(errno));
}

struct skipped records_read(char *const *paths, void (*visit)(const struct record *record))
{
    visit_record = visit;
    walk(paths, add_size);
    progress_start(STEPS);
    walk(paths, read_file);
    progress_end();
    return skipped;
}
