#include "cli/util/text.h"

#include "cli/util/cli.h"
#include "common/report_format.h"
#include "common/settings/settings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    char *copy = text_of("%s", text);
    for (char *at = copy; *at; at += utf8_length(at))
        if (!utf8_length(at))
            *at = '?';
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

json_t *json_texts(char *const *texts)
{
    json_t *array = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(array, json_text(*texts));
    return array;
}

json_t *json_at(const json_t *object, const char *path)
{
    for (const char *dot = NULL; (dot = strchr(path, '.')); path = dot + 1)
        object = json_object_get(object, strndupa(path, (size_t)(dot - path)));
    return json_object_get(object, path);
}

bool true_at(const json_t *object, const char *path)
{
    return json_is_true(json_at(object, path));
}

double number_at(const json_t *object, const char *path)
{
    return json_number_value(json_at(object, path));
}

double seconds_at(const json_t *object, const char *path)
{
    return fmax(0, number_at(object, path)) / 1e6;
}

const char *text_at(const json_t *object, const char *path, const char *otherwise)
{
    const char *text = json_string_value(json_at(object, path));
    return text ? text : otherwise;
}

const char *shell_word(const char *word)
{
    bool plain = *word;
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+.,:/@%", *at) ||
                          (*at == '=' && *word == '-'));
    if (plain)
        return word;
    char *quoted = must(malloc(4 * strlen(word) + 3));
    char *end = stpcpy(quoted, "'");
    for (; *word; word++)
        end = *word == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, word, 1);
    stpcpy(end, "'");
    return quoted;
}

static const char *assignment_word(const char *assignment)
{
    int name = (int)strcspn(assignment, "=");
    return text_of("%.*s=%s", name, assignment, shell_word(assignment + name + 1));
}

static const char *joined(char *const *words, const char *(*quote)(const char *))
{
    char *line = text_of("%s", "");
    for (; words && *words; words++) {
        char *longer = text_append(line, " ", quote(*words));
        free(line);
        line = longer;
    }
    return line;
}

const char *shell_line(char *const *words)
{
    return joined(words, shell_word);
}

const char *shell_assignments(char *const *assignments)
{
    return joined(assignments, assignment_word);
}

const char *markdown_text(const char *text)
{
    char *escaped = must(malloc(2 * strlen(text) + 1));
    char *end = escaped;
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~$#!", *text))
            *end++ = '\\';
        *end++ = (char)(iscntrl((unsigned char)*text) ? ' ' : *text);
    }
    *end = '\0';
    return escaped;
}

size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

const char *name_in(const char *assignment)
{
    return text_of("%.*s", (int)strcspn(assignment, "="), assignment);
}

const char *cards_text(card_set cards)
{
    const char *text = "";
    for (int card = 0; card < MAX_CARDS; card++)
        if (cards & card_bit(card))
            text = text_append(text, ",", text_of("%d", card));
    return text;
}

const char *terminal_text(const char *text)
{
    char *copy = text_of("%s", text);
    for (char *at = copy; *at; at += utf8_length(at)) {
        bool c1_control = (unsigned char)at[0] == 0xc2 && (unsigned char)at[1] < 0xa0;
        if (!utf8_length(at) || iscntrl((unsigned char)*at) || c1_control)
            *at = '?';
    }
    return copy;
}

const char *csv_text(const char *text)
{
    char *field = must(malloc(2 * strlen(text) + 4));
    char *end = stpcpy(field, *text && strchr("=+-@\t\r", *text) ? "\"'" : "\"");
    for (; *text; text++)
        end = *text == '"'
                  ? stpcpy(end, "\"\"")
                  : mempcpy(end, iscntrl((unsigned char)*text) && *text != '\n' ? "?" : text, 1);
    stpcpy(end, "\"");
    return field;
}

const char *signal_name(int number)
{
    /* sigabbrev_np is newer than the glibc of a release. Both architectures have these numbers. */
    static const char NAMES[][8] = {
        "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
        "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
        "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "IO",   "PWR",  "SYS"};
    return number >= 1 && number <= (int)COUNT_OF(NAMES) ? text_of("SIG%s", NAMES[number - 1])
                                                         : text_of("signal %d", number);
}

static const struct unit {
    const char *names;
    const char *symbol;
    double in_second;
    int decimals;
} UNITS[] = {{"us,µs,microsecond*", "µs", 1e6, 0},
             {"ms,millisecond*", "ms", 1e3, 1},
             {"s,second*", "s", 1, 3}},
  *fixed_unit;

bool duration_use_unit(const char *unit)
{
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (globs_match(UNITS[i].names, unit))
            fixed_unit = &UNITS[i];
    return fixed_unit;
}

const char *duration_text(double seconds)
{
    if (fixed_unit)
        return text_of("%.*f %s", fixed_unit->decimals, seconds * fixed_unit->in_second,
                       fixed_unit->symbol);
    return seconds >= 1 ? text_of("%.3f s", seconds)
                        : text_of("%.*f ms", seconds < 0.01 ? 2 : 1, seconds * 1000);
}
