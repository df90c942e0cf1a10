#include "settings.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

/* The position of `value` in a list of words that spaces divide, or -1. */
static int word_index(const char *value, const char *words)
{
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (strlen(value) == length && strncasecmp(value, words, length) == 0)
            return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

/* 0 for off, 1 for on, -1 for anything else. */
static int switch_index(const char *value)
{
    int index = word_index(value, "off on 0 1 false true no yes");
    return index < 0 ? -1 : index % 2;
}

/* A choice whose first two words also go by the names of a switch. */
static int switch_or_word_index(const char *value, const char *words)
{
    int index = switch_index(value);
    return index >= 0 ? index : word_index(value, words);
}

/* Reads "2" or "0-3" and moves past it. Gives the empty set for anything else. */
static card_set take_card_range(const char **text)
{
    char *end = NULL;
    if (!isdigit((unsigned char)**text))
        return 0;
    long first = strtol(*text, &end, 10);
    long last = first;
    if (*end == '-' && isdigit((unsigned char)end[1]))
        last = strtol(end + 1, &end, 10);
    *text = end;
    card_set cards = 0;
    for (long card = first; card <= last && last < MAX_CARDS; card++)
        cards |= card_bit((int)card);
    return cards;
}

static bool parse_enabled(const char *value, struct settings *out)
{
    int index = switch_index(value);
    out->enabled = index == 1;
    return index >= 0;
}

static bool parse_defer(const char *value, struct settings *out)
{
    int index = switch_or_word_index(value, "off on shared");
    out->defer = (enum defer_mode)index;
    return index >= 0;
}

static bool parse_cards(const char *value, struct settings *out)
{
    int index = word_index(value, "used all");
    out->cards = index < 0 ? CARDS_LIST : (enum cards_mode)index;
    out->card_list = 0;
    while (index < 0 && *value) {
        card_set range = take_card_range(&value);
        if (!range)
            return false;
        out->card_list |= range;
        value += strspn(value, ", \t");
    }
    return true;
}

static bool parse_exit(const char *value, struct settings *out)
{
    int index = switch_index(value) == 0 ? EXIT_DRIVER
                                         : word_index(value, "auto handoff reset driver hand-off");
    out->exit = index > EXIT_DRIVER ? EXIT_HANDOFF : (enum exit_mode)index;
    return index >= 0;
}

static bool parse_log(const char *value, struct settings *out)
{
    int index = switch_or_word_index(value, "off summary debug");
    out->log = (enum log_level)index;
    return index >= 0;
}

const struct setting SETTINGS[] = {
    {"GPUFAST", "on", "on or off", parse_enabled},
    {"GPUFAST_DEFER", "on", "on, shared or off", parse_defer},
    {"GPUFAST_CARDS", "used", "used, all, or cards below 64 such as 0,2 or 0-3", parse_cards},
    {"GPUFAST_EXIT", "auto", "auto, handoff, reset or driver", parse_exit},
    {"GPUFAST_LOG", "off", "off, summary or debug", parse_log},
    {0},
};

bool setting_apply(const struct setting *setting, const char *text, struct settings *out)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    if (length == 0)
        return true;
    char value[PATH_MAX];
    if (length >= sizeof value)
        return false;
    memcpy(value, text, length);
    value[length] = '\0';

    struct settings changed = *out;
    if (!setting->parse(value, &changed))
        return false;
    *out = changed;
    return true;
}

void settings_read(struct settings *out)
{
    *out = (struct settings){0};
    for (const struct setting *setting = SETTINGS; setting->name; setting++) {
        setting_apply(setting, setting->fallback, out);
        const char *text = secure_getenv(setting->name);
        if (text && !setting_apply(setting, text, out))
            out->rejected |= 1U << (setting - SETTINGS);
    }
}

static struct settings current;

static void read_current(void)
{
    settings_read(&current);
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_current);
    return &current;
}
