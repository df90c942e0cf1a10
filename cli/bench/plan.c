/* The options that say how a command is run and compared. */
#include "cli/bench/experiment.h"

#include "cli/probe/inspect.h"
#include "cli/util/text.h"

#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_RUNS = 100000 };

const struct choice PLAN_CHOICES[] = {
    {'r', "runs", "N", "timed runs in each arm"},
    {'w', "warmup", "N", "untimed runs in each arm first (default 1)"},
    {'p', "prepare", "COMMAND", "a shell command before every run, untimed"},
    {'N', "input", "FILE", "every run's stdin; - takes this command's (default: empty)"},
    {'T', "timeout", "SECONDS", "the longest that a run or a hook may take"},
    {'C', "compare", "FILE", "also compare this file, which the command writes"},
    {'I', "ignore", "REGEX", "leave matching lines out of the comparison"},
    {'L', "shell", "SHELL", "run COMMAND as one line in this shell, such as sh (default: none)"},
    {'W', "show-output", NULL, "pass the runs' stdout and stderr on"},
    {'u', "time-unit", "us|ms|s", "show every time in this unit"},
    {'i', "ignore-failure", NULL, "go on after a status other than 0, and compare it"},
    {0},
};

static void add_pattern(struct patterns *patterns, const char *text)
{
    patterns->each = must(realloc(patterns->each, (patterns->count + 1) * sizeof(regex_t)));
    regex_t *pattern = &patterns->each[patterns->count++];
    int error = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
    if (error) {
        char message[128];
        regerror(error, pattern, message, sizeof message);
        quit(STATUS_USAGE, "--ignore '%s': %s", text, message);
    }
}

/* Every run reads its input anew, so a pipe's content is kept in a temporary file. Runs open it by
 * a name in /proc, since /dev/stdin would mean their own. */
static const char *checked_input(const char *path)
{
    struct stat status;
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    if (!file || fstat(fileno(file), &status) != 0)
        quit(STATUS_USAGE, "--input %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        quit(STATUS_USAGE, "--input %s: it is a folder", path);
    if (!S_ISREG(status.st_mode) && (!S_ISCHR(status.st_mode) || isatty(fileno(file)))) {
        FILE *copy = tmpfile();
        char bytes[BUFSIZ];
        for (size_t size = 0;
             copy && !ferror(copy) && (size = fread(bytes, 1, sizeof bytes, file));)
            fwrite(bytes, 1, size, copy);
        if (!copy || fflush(copy) != 0 || ferror(copy) || ferror(file))
            quit(STATUS_FAULT, "--input %s: cannot keep a copy: %s", path, strerror(errno));
        file = copy;
        fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    } else if (file != stdin && !starts_with(path, "/dev/") && !starts_with(path, "/proc/")) {
        fclose(file);
        return path; /* --prepare may replace it */
    }
    return text_of("/proc/%d/fd/%d", getpid(), fileno(file));
}

static void take_unit(const char *unit)
{
    if (!duration_use_unit(unit))
        quit(STATUS_USAGE, "--time-unit takes us, ms or s, not '%s'", unit);
}

/* An empty pipe is what many job runners give every command, so only one with data counts. */
static bool input_is_waiting(void)
{
    enum { TIMEOUT_MS = 50 };
    struct stat status;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    return fstat(STDIN_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) ? poll(&input, 1, TIMEOUT_MS) > 0 && (input.revents & POLLIN)
                                     : S_ISREG(status.st_mode) && status.st_size > 0);
}

/* A shell may have options, as in "bash -e". */
static char **in_shell(const char *shell, char *const *words)
{
    struct list command = {0};
    char *rest = text_of("%s", shell);
    for (const char *word = NULL; (word = strsep(&rest, " "));)
        if (*word)
            list_add(&command, word);
    char *line = *words;
    while (*++words)
        line = text_of("%s %s", line, *words);
    list_extend(&command, WORDS("-c", line));
    return command.items;
}

char **plan_finish(struct plan *plan, int argc, char **argv)
{
    if (plan->shell && optind == argc && strpbrk(plan->shell, " |;<>")) /* --shell 'a | b' */
        plan->command = in_shell("sh", WORDS((char *)plan->shell));
    else
        plan->command = plan->shell ? in_shell(plan->shell, options_command(argc, argv))
                                    : options_command(argc, argv);
    if (!plan->input && input_is_waiting())
        warning("the runs do not get this command's stdin; add --input - to give it to each");
    warn_if_unreachable(plan->command[0]);
    return plan->command;
}

void plan_take_option(struct plan *plan, int key, const char *value)
{
    if (key == 'r')
        plan->runs = option_count("runs", value, 2, MAX_RUNS);
    else if (key == 'w')
        plan->warmup = option_count("warmup", value, 0, MAX_RUNS);
    else if (key == 'p')
        plan->prepare = value;
    else if (key == 'N')
        plan->input = checked_input(value);
    else if (key == 'T')
        plan->timeout = option_seconds("timeout", value);
    else if (key == 'I')
        add_pattern(&plan->ignored, value);
    else if (key == 'L')
        plan->shell = strcmp(value, "none") == 0                                  ? NULL
                      : strcmp(value, "default") == 0 || strcmp(value, "--") == 0 ? "sh"
                                                                                  : value;
    else if (key == 'W')
        plan->show_output = true;
    else if (key == 'u')
        take_unit(value);
    else if (key == 'i')
        plan->ignore_failure = true;
    else if (plan->compared.count < MAX_COMPARED_FILES)
        list_add(&plan->compared, value);
    else
        quit(STATUS_USAGE, "--compare takes at most %d files", MAX_COMPARED_FILES);
}
