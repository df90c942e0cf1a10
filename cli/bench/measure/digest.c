#include "cli/bench/measure/digest.h"

#include "cli/util/text.h"
#include "common/settings/settings.h"

#include <ctype.h>
#include <stdlib.h>

enum { SHOWN = 100 };

void digester_start(struct digester *digester, struct patterns ignored)
{
    struct digest *digest = &digester->digest;
    if (!digest->lines)
        digest->lines = must(calloc(DIGEST_LINES, sizeof *digest->lines));
    digest->count = digest->sum = digest->exact = digest->timings = digest->head_size = 0;
    digester->ignored = ignored;
    digester->binary = false;
    digester->line_size = 0;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

/* A word at a time, so that the reader keeps up with the program that it times. */
static uint64_t hash_line(const char *bytes, size_t size)
{
    uint64_t hash = mix(1, size);
    uint64_t word = 0;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word)
        hash = mix(hash, *(uint64_t *)memcpy(&word, bytes, sizeof word));
    word = 0;
    return mix(mix(hash, *(uint64_t *)memcpy(&word, bytes, size)), 0);
}

static bool is_ignored(const struct digester *digester, size_t length)
{
    while (length && (digester->line[length - 1] == '\n' || digester->line[length - 1] == '\r'))
        length--;
    for (size_t i = 0; i < digester->ignored.count; i++) {
        regmatch_t range = {0, (regoff_t)length};
        if (regexec(&digester->ignored.each[i], digester->line, 1, &range, REG_STARTEND) == 0)
            return true;
    }
    return false;
}

static void end_line(struct digester *digester)
{
    struct digest *digest = &digester->digest;
    size_t size = digester->line_size;
    digester->line[size] = '\0';
    digester->line_size = 0;
    if (!size || is_ignored(digester, size))
        return;
    size_t shown = MIN(size, DIGEST_BLOCK - digest->head_size);
    memcpy(digest->head + digest->head_size, digester->line, shown);
    digest->head_size += shown;

    uint64_t hash = hash_line(digester->line, size);
    digest->exact = mix(digest->exact, hash);
    digester->binary |= strlen(digester->line) < size;
    size_t timings = digest->timings;
    if (!digester->binary)
        size = timings_mask(digester->line, size, &digest->timings);
    if (digest->timings > timings)
        hash = hash_line(digester->line, size);
    digest->sum += hash;
    if (digest->count < DIGEST_LINES)
        digest->lines[digest->count++] = hash;
    else
        digest->lines[DIGEST_LINES - 1] = mix(digest->lines[DIGEST_LINES - 1], hash);
}

void digester_add(struct digester *digester, const char *bytes, size_t size)
{
    while (size) {
        size_t room = MIN(size, DIGEST_BLOCK - digester->line_size);
        const char *newline = memchr(bytes, '\n', room);
        size_t taken = newline ? (size_t)(newline - bytes) + 1 : room;
        memcpy(digester->line + digester->line_size, bytes, taken);
        digester->line_size += taken;
        if (newline || digester->line_size == DIGEST_BLOCK)
            end_line(digester);
        bytes += taken;
        size -= taken;
    }
}

const struct digest *digester_finish(struct digester *digester)
{
    end_line(digester);
    return &digester->digest;
}

struct digest *digest_keep(const struct digest *digest, struct digest *old)
{
    if (old)
        free(old->lines);
    struct digest *copy = memcpy(old ? old : must(malloc(sizeof *copy)), digest, sizeof *copy);
    size_t size = digest->count * sizeof *digest->lines;
    copy->lines = memcpy(must(malloc(size + 1)), digest->lines, size);
    return copy;
}

bool digests_differ_at(const struct digest *one, const struct digest *other, size_t index)
{
    return index < one->count && index < other->count ? one->lines[index] != other->lines[index]
                                                      : index < one->count || index < other->count;
}

/* Gives NULL for a line that begins past the head. */
static const char *line_of(const struct digest *digest, size_t index)
{
    if (index >= digest->count)
        return "(the end)";
    const char *at = digest->head;
    const char *end = at + digest->head_size;
    for (; index && (at = memchr(at, '\n', (size_t)(end - at))); index--)
        at++;
    if (!at || at == end)
        return NULL;
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    char *line = must(calloc((size_t)(end - at) + 1, 1));
    for (char *to = line; at < (newline ? newline : end); at++)
        *to++ = (char)(*at ? *at : '?');
    return line;
}

const char *digest_difference(const struct digest *one, const char *one_name,
                              const struct digest *other, const char *other_name, size_t index)
{
    const char *first = line_of(one, index);
    const char *second = line_of(other, index);
    if (!first || !second)
        return text_of("at line %zu%s, past the first 64 KiB", index + 1,
                       index + 1 == DIGEST_LINES ? " or later" : "");
    size_t common = 0;
    while (first[common] && first[common] == second[common])
        common++;
    size_t start = common > SHOWN / 2 && strlen(first) > SHOWN ? common - SHOWN / 2 : 0;
    return text_of("at line %zu\n    %s: %s\n    %s: %s", index + 1, one_name,
                   terminal_text(text_of("%.*s", SHOWN, first + start)), other_name,
                   terminal_text(text_of("%.*s", SHOWN, second + start)));
}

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

static bool is_time_unit(const char *word, size_t length)
{
    return (length == 1 && *word == 's') ||
           index_in_words(word, length,
                          "ns us µs μs ms nsec usec msec sec secs second seconds nanoseconds "
                          "microseconds milliseconds mins minute minutes hour hours") >= 0;
}

/* The length of the unit at `text`, such as "ms", "GB/s", "ms/step" or "TFLOPS", or 0. */
static size_t unit_length(const char *text)
{
    static const char RATES[] = "flops kflops mflops gflops tflops fps kbps mbps gbps qps iops";
    size_t first = word_length(text);
    const char *rest = text + first;
    size_t between = *rest == '/' ? 1 : starts_with(rest, " per ") ? strlen(" per ") : 0;
    size_t second = between ? word_length(rest + between) : 0;
    if (second && (is_time_unit(text, first) || is_time_unit(rest + between, second) ||
                   index_in_words(rest + between, second, "min h day") >= 0))
        return first + between + second;
    return is_time_unit(text, first) || index_in_words(text, first, RATES) >= 0 ? first : 0;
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
