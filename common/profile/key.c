#include "common/profile/key.h"

#include "common/system/records.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define INTERPRETERS "python*,pypy*,perl*,ruby*,julia*,node,lua*,php*,java,R,octave*,dotnet"

struct parse {
    int words;
    bool value_follows;
    char code_option; /* the "m" or "c" of an option whose value is the next word */
};

/* Whether the word is the script, or the value of -m or -c. */
static bool names_the_script(const char *word, const void *data)
{
    struct parse *parse = (struct parse *)data;
    bool skipped = !parse->words++ || parse->value_follows;
    parse->value_follows = false;
    if (skipped || parse->code_option || *word != '-')
        return !skipped;
    if (word[1] == '-')
        return starts_with(word, "--file="); /* R */
    char last = word[strlen(word) - 1];
    parse->value_follows =
        strcmp(word, "-W") == 0 || strcmp(word, "-X") == 0 || strcmp(word, "-cp") == 0;
    if (strlen(word) <= 4 && !parse->value_follows && strchr("mce", last))
        parse->code_option = last;
    return !parse->code_option && word[1] == 'm'; /* -mpytest */
}

static void copy_as_line(char *line, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    for (size_t i = 0; i < length; i++)
        line[i] = (char)(iscntrl((unsigned char)text[i]) ? ' ' : text[i]);
    line[length] = '\0';
}

bool profile_key_of_self(struct profile_key *key)
{
    static char word[PATH_MAX];
    static char text[PATH_MAX + 4];
    ssize_t length = readlink("/proc/self/exe", text, PATH_MAX);
    if (length <= 0)
        return false;
    text[length] = '\0';
    copy_as_line(key->program, sizeof key->program, text);
    key->hash = hash_text(HASH_START, text);

    struct parse parse = {0};
    if (!globs_match(INTERPRETERS, file_name(key->program)) ||
        !record_find("/proc/self/cmdline", '\0', word, sizeof word, names_the_script, &parse))
        *text = '\0';
    else if (parse.code_option)
        snprintf(text, sizeof text, "-%c %s", parse.code_option, word);
    else if (!realpath(word, text))
        snprintf(text, sizeof text, "%s", word);
    copy_as_line(key->script, sizeof key->script, text);
    key->hash = hash_text(key->hash, text);
    return true;
}
