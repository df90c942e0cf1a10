/* A file of NAME=VALUE lines, as gpufast tune writes it or people save it. No shell reads it. */
#include "cli/util/options.h"

#include "cli/util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BYTES = 1 << 20 };

struct reader {
    const char *path;
    const char *start;
    const char *at;
};

static _Noreturn void refuse(const struct reader *reader, const char *place, const char *why)
{
    int line = 1;
    for (const char *at = reader->start; at < place; at++)
        line += *at == '\n';
    quit(STATUS_USAGE, "%s, line %d: %s", reader->path, line, why);
}

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = must(calloc(MAX_BYTES + 2, 1));
    size_t size = file ? fread(text, 1, MAX_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        quit(STATUS_USAGE, "--env-file %s: %s", path, strerror(errno));
    fclose(file);
    if (size > MAX_BYTES)
        quit(STATUS_USAGE, "--env-file %s: it has over 1 MiB", path);
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        quit(STATUS_USAGE,
             "--env-file %s: it is UTF-16, as Windows PowerShell saves files; save it as UTF-8",
             path);
    if (strlen(text) != size)
        quit(STATUS_USAGE, "--env-file %s: it is not text", path);
    return starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

static void skip(struct reader *reader, const char *characters)
{
    reader->at += strspn(reader->at, characters);
}

static char *take_quoted(struct reader *reader, char *end)
{
    const char *opening = reader->at++;
    for (; *reader->at != *opening; *end++ = *reader->at++) {
        if (!*reader->at)
            refuse(reader, opening, "a quote is not closed");
        reader->at += *opening == '"' && *reader->at == '\\' && reader->at[1] &&
                      strchr("\"\\$`", reader->at[1]);
    }
    reader->at++;
    return end;
}

/* Whether these spaces end the value: a comment, the line's end or another assignment follows. */
static bool ends_value(const char *at)
{
    const char *next = at + strspn(at, " \t");
    return strchr("\r\n", *next) ||
           (next > at && (*next == '#' || (name_length(next) && next[name_length(next)] == '=')));
}

/* Quotes and backslashes work as in a shell. Nothing is expanded; inner spaces need no quotes. */
static const char *take_value(struct reader *reader, char *value)
{
    char *end = value;
    if (!ends_value(reader->at))
        skip(reader, " \t");
    while (!ends_value(reader->at)) {
        if (*reader->at == '"' || *reader->at == '\'') {
            end = take_quoted(reader, end);
        } else {
            reader->at += *reader->at == '\\' && !strchr("\r\n", reader->at[1]);
            *end++ = *reader->at++;
        }
    }
    *end = '\0';
    return value;
}

struct list env_file_read(const char *path)
{
    struct list assignments = {0};
    struct reader reader = {path, read_text(path), NULL};
    char *value = must(malloc(strlen(reader.start) + 1));
    for (reader.at = reader.start; skip(&reader, " \t\r\n"), *reader.at;) {
        if (*reader.at == '#') {
            reader.at += strcspn(reader.at, "\r\n");
            continue;
        }
        if (starts_with(reader.at, "export") &&
            isblank((unsigned char)reader.at[strlen("export")])) {
            reader.at += strlen("export");
            skip(&reader, " \t");
        }
        const char *name = reader.at;
        reader.at += name_length(name);
        skip(&reader, " \t");
        if (!name_length(name) || *reader.at++ != '=')
            refuse(&reader, name, "this is not NAME=VALUE, and the file is not run as shell code");
        list_add(&assignments,
                 text_of("%.*s=%s", (int)name_length(name), name, take_value(&reader, value)));
    }
    free(value);
    return assignments;
}
