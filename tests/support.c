#include "support.h"

#include "common/system/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

char *read_file(const char *path, size_t *size)
{
    char *text = NULL;
    size_t length = 0;
    FILE *copy = open_memstream(&text, &length);
    FILE *file = fopen(path, "r");
    for (int byte = 0; file && (byte = getc(file)) != EOF;)
        putc(byte, copy);
    if (file)
        fclose(file);
    fclose(copy);
    if (size)
        *size = length;
    return text;
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

struct result run(const char *format, ...)
{
    char *line = NULL;
    va_list arguments;
    va_start(arguments, format);
    ck_assert_int_ge(vasprintf(&line, format, arguments), 0);
    va_end(arguments);
    setenv("LINE", line, 1);
    int status = system(": >calls; SIM_LOG=$PWD/calls bash -c \"$LINE\" </dev/null >out 2>err");
    struct result result = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            read_file("out", NULL), read_file("err", NULL),
                            read_file("calls", NULL)};
    const char *violation = strstr(result.calls, "VIOLATION");
    ck_assert_msg(!violation, "%s: %.60s", line, violation);
    free(line);
    return result;
}

void compile(const char *arguments, const char *source)
{
    setenv("CODE", source, 1);
    struct result result = run("printf %%s \"$CODE\" >code.c; cc -w -D_GNU_SOURCE -I\"$HEADERS\" "
                               "code.c -L. -L$BUILD/sim -Wl,-rpath,$PWD -pthread %s -ldl",
                               arguments);
    ck_assert_msg(result.status == 0, "%.2000s", result.err);
    unsetenv("CODE");
}

void assert_alike(const char *command, struct result stock, struct result shimmed)
{
    enum { BAD_STEP = 2, TIMED_OUT = 124 }; /* above that: not found, or ended by a signal */
    ck_assert_msg(stock.status != BAD_STEP &&
                      (stock.status < TIMED_OUT || strstr(command, "kill:")),
                  "%s gave %d without the shim: %.1500s", command, stock.status, stock.err);
    ck_assert_msg(stock.status == shimmed.status && strcmp(stock.out, shimmed.out) == 0,
                  "%s\nstock (%d):\n%.1200s\nwith the shim (%d):\n%.1200s%.800s", command,
                  stock.status, stock.out, shimmed.status, shimmed.out, shimmed.err);
}

struct result same(const char *variables, const char *command)
{
    struct result stock = run("%s %s", variables, command);
    struct result shimmed = run("%s " SHIM "%s", variables, command);
    assert_alike(command, stock, shimmed);
    return shimmed;
}

void assert_json(const char *path, const char *condition)
{
    setenv("CONDITION", condition, 1);
    struct result result = run("jq \"$CONDITION\" %s", path);
    ck_assert_msg(strcmp(result.out, "true\n") == 0, "%s\n%s%.2500s", condition, result.err,
                  read_file(path, NULL));
}

void note_skip(const char *test, const char *why)
{
    printf("SKIP: %s: %s\n", test, why);
    fflush(stdout);
    run("echo >>../skips"); /* Check knows no skips, so main counts these lines */
}

bool orphans_are_reaped(void)
{
    return !host_orphans_unsafe(false);
}
