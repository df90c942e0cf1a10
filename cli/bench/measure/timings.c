#include "cli/bench/measure/timings.h"

#include "common/base.h"

#include <ctype.h>
#include <strings.h>

static bool is_letter(char byte)
{
    return isalpha((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]))
        length++;
    return length;
}

static bool is_one_of(const char *word, size_t length, const char *words)
{
    for (size_t size = 0; (size = strcspn(words, " ")); words += size + (words[size] == ' '))
        if (size == length && strncasecmp(word, words, length) == 0)
            return true;
    return false;
}

static bool is_time_unit(const char *word, size_t length)
{
    return (length == 1 && *word == 's') ||
           is_one_of(word, length,
                     "ns us µs μs ms nsec usec msec sec secs second seconds nanoseconds "
                     "microseconds milliseconds mins minute minutes hour hours");
}

/* The length of the unit at `text`, such as "ms", "GB/s", "ms/step" or "TFLOPS", or 0. */
static size_t unit_length(const char *text)
{
    size_t first = word_length(text);
    const char *rest = text + first;
    size_t between = *rest == '/' ? 1 : starts_with(rest, " per ") ? strlen(" per ") : 0;
    size_t second = between ? word_length(rest + between) : 0;
    if (second && (is_time_unit(text, first) || is_time_unit(rest + between, second) ||
                   is_one_of(rest + between, second, "min h day")))
        return first + between + second;
    return is_time_unit(text, first) ||
                   is_one_of(text, first,
                             "flops kflops mflops gflops tflops fps kbps mbps gbps qps iops")
               ? first
               : 0;
}

static size_t number_length(const char *text)
{
    size_t length = 0;
    while (isdigit((unsigned char)text[length]) || (text[length] && strchr(".,:", text[length]) &&
                                                    isdigit((unsigned char)text[length + 1])))
        length++;
    size_t sign = text[length] && (text[length + 1] == '-' || text[length + 1] == '+');
    if (tolower((unsigned char)text[length]) == 'e' &&
        isdigit((unsigned char)text[length + 1 + sign]))
        length += 1 + sign + strspn(text + length + 1 + sign, "0123456789");
    return length;
}

/* The length of the timing that starts with the number at `text`, or 0. */
static size_t timing_length(const char *text)
{
    size_t length = number_length(text);
    /* Hours and minutes count only in front of seconds, as in 1m2.5s: "5 m" may be a distance. */
    while ((text[length] == 'h' || text[length] == 'm') && isdigit((unsigned char)text[length + 1]))
        length += 1 + number_length(text + length + 1);
    length += strspn(text + length, " \t");
    size_t unit = unit_length(text + length);
    char next = text[length + unit];
    return unit && !isdigit((unsigned char)next) && next != '_' && next != '=' ? length + unit : 0;
}

size_t timings_mask(char *line, size_t size, size_t *count)
{
    char *end = line;
    bool in_word = false;
    for (const char *at = line; at < line + size;) {
        bool starts_number = !in_word && isdigit((unsigned char)*at);
        size_t length = starts_number ? timing_length(at) : 0;
        if (length) {
            while (end > line && isblank((unsigned char)end[-1])) /* a table pads its numbers */
                end--;
            *end++ = '#';
            at += length;
            ++*count;
            continue;
        }
        for (length = starts_number ? number_length(at) : 1; length; length--)
            *end++ = *at++;
        in_word = is_letter(end[-1]) || isdigit((unsigned char)end[-1]) || end[-1] == '_';
    }
    return (size_t)(end - line);
}
