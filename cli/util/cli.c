#include "cli/util/cli.h"

#include <ftw.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void tell(const char *prefix, const char *format, va_list arguments)
{
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("gpufast: ", format, arguments);
    va_end(arguments);
    exit(status);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("gpufast: warning: ", format, arguments);
    va_end(arguments);
}

void *must(void *memory)
{
    if (!memory)
        quit(STATUS_FAULT, "out of memory");
    return memory;
}

char *text_of(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

char *text_append(const char *text, const char *between, const char *more)
{
    return text_of("%s%s%s", text, *text ? between : "", more);
}

char *path_beside(const char *file, const char *name)
{
    return text_of("%.*s%s", (int)(file_name(file) - file), file, name);
}

struct list list_of(char *const *first, char *const *second)
{
    struct list list = {0};
    list_extend(&list, first);
    list_extend(&list, second);
    return list;
}

void list_add(struct list *list, const char *item)
{
    list->items = must(realloc(list->items, (list->count + 2) * sizeof *list->items));
    list->items[list->count++] = (char *)item;
    list->items[list->count] = NULL;
}

void list_extend(struct list *list, char *const *items)
{
    for (; items && *items; items++)
        list_add(list, *items);
}

const char *output_checked(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        quit(STATUS_USAGE, "cannot write %s: it is a folder", path);
    if (strcmp(path, "-") != 0 && access(exists ? path : dirname(text_of("%s", path)), W_OK) != 0)
        quit(STATUS_USAGE, "cannot write %s: %s", path, strerror(errno));
    return path;
}

bool can_write_in(const char *folder)
{
    char *path = text_of("%s", folder);
    while (access(path, F_OK) != 0 && strlen(path) > 1)
        path = dirname(path);
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && access(path, W_OK | X_OK) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

FILE *output_open(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (!file)
        quit(STATUS_FAULT, "cannot write %s: %s", path, strerror(errno));
    return file;
}

void output_close(FILE *file, const char *path)
{
    if (ferror(file) || (file == stdout ? fflush(file) : fclose(file)) != 0)
        quit(STATUS_FAULT, "cannot write %s: %s", path, strerror(errno));
}

enum { BAR_WIDTH = 24 };

static struct {
    int steps_in_all;
    int64_t began;
    int steps_begun;
} progress;

static bool is_terminal(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

const char *styled(enum style style, const char *text)
{
    const char *refusal = getenv("NO_COLOR");
    return is_terminal(STDOUT_FILENO) && !(refusal && *refusal)
               ? text_of("\033[%dm%s\033[0m", style, text)
               : text;
}

void progress_start(int steps)
{
    progress.steps_in_all = steps;
    progress.steps_begun = 0;
    progress.began = now_ns();
}

void progress_step(const char *label)
{
    int done = progress.steps_begun < progress.steps_in_all ? progress.steps_begun++
                                                            : progress.steps_in_all;
    if (!is_terminal(STDERR_FILENO))
        return;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / progress.steps_in_all ? '#' : '-';
    fprintf(stderr, "\r\033[K%-24.24s [%s] %d/%d", label, bar, done, progress.steps_in_all);
    if (done) {
        int left =
            (int)(to_ms(now_ns() - progress.began) / 1000 / done * (progress.steps_in_all - done) +
                  0.5);
        fprintf(stderr, ", %d:%02d left", left / 60, left % 60);
    }
}

void progress_end(void)
{
    if (is_terminal(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}
