/* Reads the interpreter's command line as CPython will, before CPython does. */
#include "shim/python/host.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_ON_STDIN = 1 << 16, WRITER_MS = 200 };

static struct {
    char *text;
    size_t size;
    off_t start; /* in a file, or -1 for a pipe */
} on_stdin;

const char *command_executable(const char *first_word)
{
    static char path[PATH_MAX];
    if (strchr(first_word, '/'))
        return first_word;
    for (const char *list = getenv("PATH"); list; list = strchr(list, ':'), list += list != NULL) {
        int length = (int)strcspn(list, ":");
        struct stat status;
        snprintf(path, sizeof path, "%.*s%s%s", length, list, length ? "/" : "", first_word);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 0111))
            return path;
    }
    return "";
}

static bool has_relative_entry(const char *list)
{
    for (; list && *list; list = strchr(list, ':'), list += list != NULL)
        if (*list != '/')
            return true;
    return false;
}

/* The directory of the executable decides on the prefix and the virtual environment, and its name
 * does not: a console script names python3, where people type python. */
static void describe_interpreter(FILE *shared, const char *first_word)
{
    static char folder[PATH_MAX];
    const char *executable = command_executable(first_word);
    const char *path = getenv("PYTHONPATH");
    if (!getcwd(folder, sizeof folder))
        *folder = '\0';
    if (*executable != '/')
        fprintf(shared, "%s/", folder);
    fprintf(shared, "%.*s%c", (int)(file_name(executable) - executable), executable, 0);
    if (has_relative_entry(path) || (path && *path && path[strlen(path) - 1] == ':'))
        fprintf(shared, "%s%c", folder, 0);
}

/* Each of these shows the interpreter's start or each import, or changes what an import is. */
static const char *why_unfit_by_variable(void)
{
    static const char NAMES[][24] = {"PYTHONINSPECT", "PYTHONVERBOSE", "PYTHONTRACEMALLOC",
                                     "PYTHONPROFILEIMPORTTIME", "PYTHON_LAZY_IMPORTS"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *value = getenv(NAMES[i]);
        if (value && *value)
            return NAMES[i];
    }
    return NULL;
}

/* Reads one word of options, such as -uB or -Xdev. Returns the next word. */
static char **read_options(char **word, struct command *command, FILE *shared)
{
    static const char *const UNFIT[] = {"importtime", "tracemalloc", "lazy_imports", NULL};
    for (const char *letter = *word + 1; *letter; letter++) {
        if (!strchr("bBdEIOPqRsuxcmWX", *letter))
            command->why_unfit = *word;
        if (!strchr("cmWX", *letter)) {
            fputc(*letter, shared);
            continue;
        }
        const char *value = letter[1] ? letter + 1 : word[1] ? *++word : NULL;
        if (!value || (*letter == 'X' && starts_with_one(value, UNFIT))) {
            command->why_unfit = *word;
        } else if (strchr("cm", *letter)) {
            command->kind = *letter == 'c' ? SCRIPT_COMMAND : SCRIPT_MODULE;
            command->script = value;
        } else {
            fprintf(shared, "%c%s%c", *letter, value, 0);
        }
        break;
    }
    return word + 1;
}

struct command command_read(void)
{
    struct command command = {SCRIPT_STDIN, .why_unfit = why_unfit_by_variable()};
    struct strings words = process_strings(getpid(), "cmdline");
    FILE *shared = open_memstream(&command.shared.start, &command.shared.size);
    if (!words.each || !words.count || !shared)
        return (struct command){.why_unfit = "its command line cannot be read"};
    describe_interpreter(shared, words.each[0]);
    char **word = words.each + 1;
    while (*word && **word == '-' && (*word)[1] && strcmp(*word, "--") != 0 && !command.script &&
           !command.why_unfit)
        word = read_options(word, &command, shared);
    fclose(shared);
    word += !command.script && *word && strcmp(*word, "--") == 0;
    if (!command.script && *word && strcmp(*word++, "-") != 0) {
        command.kind = SCRIPT_FILE;
        command.script = word[-1];
    }
    command.arguments = word;
    struct stat status;
    if (command.kind == SCRIPT_FILE && command.script && stat(command.script, &status) == 0 &&
        !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        command.why_unfit = "its script can be read only once";
    return command;
}

/* A pipe whose writer has gone can be replaced by another with the same bytes. */
static bool fill_pipe(void)
{
    int ends[2];
    if (pipe2(ends, O_NONBLOCK) != 0)
        return false;
    bool is_whole = write(ends[1], on_stdin.text, on_stdin.size) == (ssize_t)on_stdin.size &&
                    fcntl(ends[0], F_SETFL, 0) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO;
    close(ends[0]);
    close(ends[1]);
    return is_whole;
}

void command_rewind_stdin(void)
{
    if (on_stdin.start >= 0)
        lseek(STDIN_FILENO, on_stdin.start, SEEK_SET);
    else
        fill_pipe();
}

/* tee leaves the bytes in the pipe, which is emptied only once its replacement is in place. */
static bool copy_pipe(void)
{
    struct pollfd writer = {STDIN_FILENO, 0, 0};
    int size = 0;
    int ends[2];
    if (poll(&writer, 1, WRITER_MS) != 1 || ioctl(STDIN_FILENO, FIONREAD, &size) != 0 ||
        size > LONGEST_ON_STDIN || pipe(ends) != 0)
        return false;
    int original = dup(STDIN_FILENO);
    on_stdin.size = (size_t)size;
    bool is_copied = tee(STDIN_FILENO, ends[1], on_stdin.size, SPLICE_F_NONBLOCK) == size &&
                     read(ends[0], on_stdin.text, on_stdin.size) == size && fill_pipe();
    if (is_copied)
        (void)!read(original, on_stdin.text, on_stdin.size);
    close(original);
    close(ends[0]);
    close(ends[1]);
    return is_copied;
}

const char *command_peek_stdin(void)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || !(on_stdin.text = calloc(1, LONGEST_ON_STDIN + 1)))
        return NULL;
    on_stdin.start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    bool is_read = S_ISREG(status.st_mode)
                       ? pread(STDIN_FILENO, on_stdin.text, LONGEST_ON_STDIN, on_stdin.start) >= 0
                       : S_ISFIFO(status.st_mode) && copy_pipe();
    return is_read ? on_stdin.text : NULL;
}
