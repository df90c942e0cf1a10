#include "common/settings/settings.h"

#include <ctype.h>
#include <cuda.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

const char *const LEVEL_NAMES[] = {"default", "fast", "max"};

int index_in_words(const char *text, size_t size, const char *words)
{
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (size == length && strncasecmp(text, words, length) == 0)
            return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

static int word_index(const char *value, const char *words)
{
    return index_in_words(value, strlen(value), words);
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

/* Reads a number and moves past it, or gives -1. Not strtod, which follows the program's locale. */
static double take_number(const char **text)
{
    double number = 0;
    double scale = 1;
    int digits = 0;
    for (bool fraction = false; isdigit((unsigned char)**text) || (**text == '.' && !fraction);
         ++*text) {
        if (**text == '.') {
            fraction = true;
            continue;
        }
        number = number * 10 + (**text - '0');
        scale *= fraction ? 10 : 1;
        digits++;
    }
    return digits ? number / scale : -1;
}

/* As Slurm writes a time: M:S, H:M:S or D-H:M:S. Gives seconds, or -1. */
static double clock_time(const char *text)
{
    bool has_days = strchr(text, '-');
    double days = has_days ? take_number(&text) : 0;
    if (days < 0 || (has_days && *text++ != '-'))
        return -1;
    double seconds = 0;
    int parts = 0;
    do {
        double part = take_number(&text);
        if (part < 0 || (parts++ && part >= 60))
            return -1;
        seconds = seconds * 60 + part;
    } while (*text == ':' && *++text);
    return text[strspn(text, " ")] || parts > 3 || parts < 2 + has_days || text[-1] == ':'
               ? -1
               : days * 86400 + seconds;
}

/* Such as "1h 30m", or a bare number. Gives seconds, or -1. */
static double time_in_units(const char *text)
{
    static const char UNITS[] =
        "ms s sec second seconds m min minute minutes h hour hours d day days";
    static const double SECONDS[] = {1e-3, 1,    1,    1,    1,     60,    60,   60,
                                     60,   3600, 3600, 3600, 86400, 86400, 86400};
    double seconds = 0;
    for (bool first = true; first || *text; first = false) {
        double number = take_number(&text);
        text += strspn(text, " ");
        size_t length = strcspn(text, " .0123456789");
        int unit = first && !*text ? 1 : index_in_words(text, length, UNITS);
        if (number < 0 || unit < 0)
            return -1;
        seconds += number * SECONDS[unit];
        text += length + strspn(text + length, " ");
    }
    return seconds;
}

bool duration_parse(const char *text, int64_t *milliseconds)
{
    text += strspn(text, " ");
    double seconds = strchr(text, ':') ? clock_time(text) : time_in_units(text);
    if (!(seconds >= 0 && seconds <= 366 * 86400))
        return false;
    *milliseconds = (int64_t)(seconds * 1000 + 0.999);
    return true;
}

/* The words stand in the order of the member's values. */
#define PARSE_WORD(member, index_of, words)                             \
    static bool parse_##member(const char *value, struct settings *out) \
    {                                                                   \
        int index = index_of(value, words);                             \
        out->member = (__typeof__(out->member))index;                   \
        return index >= 0;                                              \
    }
PARSE_WORD(enabled, switch_or_word_index, "")
PARSE_WORD(level, word_index, "default fast max")
PARSE_WORD(defer, switch_or_word_index, "off on shared")
PARSE_WORD(early, switch_or_word_index, "")
PARSE_WORD(opencl, switch_or_word_index, "off nvidia all")
PARSE_WORD(pinned, switch_or_word_index, "off on auto")
PARSE_WORD(queues, word_index, "all learned")
PARSE_WORD(copies, switch_or_word_index, "off on auto")
PARSE_WORD(kernels, switch_or_word_index, "")
PARSE_WORD(quick_exit, switch_or_word_index, "")
PARSE_WORD(log, switch_or_word_index, "off summary debug")

static bool parse_cards(const char *value, struct settings *out)
{
    int index = word_index(value, "used all rank");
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

static bool parse_keep(const char *value, struct settings *out)
{
    out->keep_ms = 0;
    return switch_index(value) == 0 || duration_parse(value, &out->keep_ms);
}

/* Reads a policy's name and moves past it, or gives -1. */
static int take_policy(const char **text)
{
    size_t length = strcspn(*text, ", \t");
    int index = index_in_words(*text, length, "app spin yield block adaptive off blocking");
    *text += length;
    return index <= SYNC_ADAPTIVE ? index : index == SYNC_ADAPTIVE + 1 ? SYNC_APP : SYNC_BLOCK;
}

static bool parse_sync(const char *value, struct settings *out)
{
    bool has_default = false;
    for (; *value; value += strspn(value, ", \t")) {
        card_set cards = 0;
        if (isdigit((unsigned char)*value)) {
            cards = take_card_range(&value);
            value += strspn(value, " ");
            if (!cards || (*value != ':' && *value != '='))
                return false;
            value += 1 + strspn(value + 1, " ");
        }
        int policy = take_policy(&value);
        if (policy < 0 || (!cards && has_default))
            return false;
        has_default = has_default || !cards;
        out->sync = cards ? out->sync : (enum sync_policy)policy;
        out->sync_named |= cards;
        for (; cards; cards &= cards - 1)
            out->sync_of[__builtin_ctzll(cards)] = (enum sync_policy)policy;
    }
    return true;
}

static bool copy_text(const char *value, char *text, size_t size)
{
    return (size_t)snprintf(text, size, "%s", value) < size;
}

static bool parse_imports(const char *value, struct settings *out)
{
    int index = switch_or_word_index(value, "off auto");
    out->imports_ahead = index != 0;
    for (const char *at = value; *at; at++) {
        bool begins = at == value || strchr(", \t.", at[-1]);
        if (!(isalpha((unsigned char)*at) || strchr("_, \t", *at) || *at & 0x80 ||
              (!begins && (isdigit((unsigned char)*at) || *at == '.'))) &&
            index < 0)
            return false;
    }
    return copy_text(index < 0 ? value : "", out->imports, sizeof out->imports);
}

static bool copy_folder(const char *value, char *folder, size_t size)
{
    static char here[PATH_MAX];
    bool in_home = starts_with(value, "~/");
    const char *base = *value == '/' ? "" : in_home ? getenv("HOME") : getcwd(here, sizeof here);
    return base && (size_t)snprintf(folder, size, "%s%s%s", base, *base && !in_home ? "/" : "",
                                    value + in_home) < size;
}

#define PARSE_TEXT(member, copy)                                        \
    static bool parse_##member(const char *value, struct settings *out) \
    {                                                                   \
        return copy(value, out->member, sizeof out->member);            \
    }
PARSE_TEXT(only, copy_text)
PARSE_TEXT(skip, copy_text)
PARSE_TEXT(report, copy_folder)
PARSE_TEXT(profiles, copy_folder)

#define GLOB_FORMS "globs with commas between, such as lmp*,python3, up to 1023 bytes"

const struct setting SETTINGS[] = {
    {"GPUFAST", "shim", "on", "on or off", "the master switch", parse_enabled, "on|off"},
    {"GPUFAST_LEVEL", "level", "default", "default, fast or max",
     "chooses the other settings' defaults", parse_level, "default|fast|max"},
    {"GPUFAST_DEFER", "defer", "on", "on, shared or off", "cudaSetDevice returns at once",
     parse_defer, "on|shared|off"},
    {"GPUFAST_CARDS", "cards", "used", "used, all, rank, or cards below 64 such as 0,2 or 0-3",
     "contexts to start with the driver", parse_cards, "used|all|rank"},
    {"GPUFAST_EXIT", "exit", "auto", "auto, handoff, reset or driver", "how contexts end",
     parse_exit, "auto|handoff|reset|driver"},
    {"GPUFAST_EARLY", "early", "off", "on or off", "start the driver and contexts before main",
     parse_early, "on|off"},
    {"GPUFAST_QUEUES", "queues", "all", "all or learned",
     "learned: a context gets only the queues that earlier runs needed", parse_queues,
     "all|learned"},
    {"GPUFAST_KEEP", "keep", "", DURATION_FORMS, "leave a keeper that ends after so long idle",
     parse_keep, NULL},
    {"GPUFAST_PINNED", "pinned", "auto", "auto, on or off",
     "large pinned memory comes from huge pages", parse_pinned, "auto|on|off"},
    {"GPUFAST_KERNELS", "kernels", "on", "on or off",
     "from fast on, load ahead the kernels that earlier runs used", parse_kernels, "on|off"},
    {"GPUFAST_COPIES", "copies", "auto", "auto, on or off",
     "large pageable copies run on several threads; auto: from fast on", parse_copies,
     "auto|on|off"},
    {"GPUFAST_SYNC", "sync", "app",
     "app, spin, yield, block or adaptive, and per card as in block,1:spin", "how the host waits",
     parse_sync, "app|spin|yield|block|adaptive"},
    {"GPUFAST_OPENCL", "opencl", "nvidia", "nvidia, all or off",
     "the OpenCL platforms that GPUFAST_SYNC covers", parse_opencl, "nvidia|all|off"},
    {"GPUFAST_IMPORTS", "imports", "auto",
     "auto, off, or modules such as torch,transformers, up to 1023 bytes",
     "packages that Python imports ahead beside the listed ones", parse_imports, "auto|off"},
    {"GPUFAST_QUICK_EXIT", "quick-exit", "on", "on or off",
     "a served Python run does not take its libraries apart at exit", parse_quick_exit, "on|off"},
    {"GPUFAST_ONLY", "only", "", GLOB_FORMS, "act in these programs alone", parse_only, NULL},
    {"GPUFAST_SKIP", "skip", "", GLOB_FORMS, "never act in these programs", parse_skip, NULL},
    {"GPUFAST_LOG", "log", "off", "off, summary or debug", "what to tell on stderr", parse_log,
     "off|summary|debug"},
    {"GPUFAST_REPORT", "report", "", "a folder", "where each GPU process leaves a JSON line",
     parse_report, NULL},
    {"GPUFAST_PROFILES", "profiles", "", "a folder",
     "where profiles are kept, if not in the user's cache", parse_profiles, NULL},
    {0},
};

const struct setting *setting_named(const char *name)
{
    for (const struct setting *setting = SETTINGS; setting->name; setting++)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

/* Without the spaces around it, and the quotes that docker --env-file passes on. */
static const char *bare(const char *text, size_t *length)
{
    *length = strlen(text);
    for (int pass = 0; pass < 2; pass++) {
        while (*length && isspace((unsigned char)text[*length - 1]))
            --*length;
        for (; *length && isspace((unsigned char)*text); --*length)
            text++;
        if (!pass && *length >= 2 && (*text == '"' || *text == '\'') &&
            text[*length - 1] == *text) {
            text++;
            *length -= 2;
        }
    }
    return text;
}

bool setting_apply(const struct setting *setting, const char *text, struct settings *out)
{
    size_t length = 0;
    text = bare(text, &length);
    if (length == 0)
        return true;
    static char value[PATH_MAX];
    static struct settings changed;
    if (length >= sizeof value)
        return false;
    memcpy(value, text, length);
    value[length] = '\0';

    changed = *out;
    if (!setting->parse(value, &changed))
        return false;
    *out = changed;
    return true;
}

static const char *value_of(const char *name, char *const *environment)
{
    const char *value = getauxval(AT_SECURE) ? NULL : variable_in(environment, name);
    return value ? value : "";
}

void settings_read(struct settings *out, char *const *environment)
{
    memset(out, 0, sizeof *out);
    for (const struct setting *setting = SETTINGS; setting->name; setting++) {
        setting_apply(setting, setting->fallback, out);
        const char *text = value_of(setting->name, environment);
        size_t length = 0;
        bare(text, &length);
        if (!setting_apply(setting, text, out))
            out->rejected |= 1U << (setting - SETTINGS);
        else if (length)
            out->given |= 1U << (setting - SETTINGS);
    }
}

bool setting_is_given(const struct settings *settings, const char *name)
{
    return settings->given >> (setting_named(name) - SETTINGS) & 1;
}

bool setting_follows_level(const struct settings *settings, const char *name)
{
    return settings->level > LEVEL_DEFAULT && !setting_is_given(settings, name);
}

static bool any_matches(const char *globs, const char *name, const char *separators)
{
    while (*(globs += strspn(globs, ", \t;:"))) {
        size_t length = strcspn(globs, separators);
        char glob[MAX_GLOBS];
        snprintf(glob, sizeof glob, "%.*s", (int)length, globs);
        for (size_t end = strlen(glob); end && isspace((unsigned char)glob[end - 1]); end--)
            glob[end - 1] = '\0';
        if (fnmatch(file_name(glob), name, 0) == 0)
            return true;
        globs += length;
    }
    return false;
}

bool globs_match(const char *globs, const char *name)
{
    return any_matches(globs, name, ",") || any_matches(globs, name, ", \t;:");
}

enum sync_policy sync_policy_of(const struct settings *settings, int card)
{
    if (!settings->enabled)
        return SYNC_APP;
    return settings->sync_named & card_bit(card) ? settings->sync_of[card] : settings->sync;
}

bool sync_policy_in_use(const struct settings *settings, enum sync_policy policy)
{
    bool used = sync_policy_of(settings, -1) == policy;
    for (card_set rest = settings->sync_named; rest && !used; rest &= rest - 1)
        used = sync_policy_of(settings, __builtin_ctzll(rest)) == policy;
    return used;
}

unsigned sync_context_flags(const struct settings *settings, int card, unsigned flags)
{
    /* Under `adaptive` the driver spins, for the moment that is left when the shim lets it wait. */
    static const unsigned SCHEDULES[] = {[SYNC_SPIN] = CU_CTX_SCHED_SPIN,
                                         [SYNC_YIELD] = CU_CTX_SCHED_YIELD,
                                         [SYNC_BLOCK] = CU_CTX_SCHED_BLOCKING_SYNC,
                                         [SYNC_ADAPTIVE] = CU_CTX_SCHED_SPIN};
    enum sync_policy policy = sync_policy_of(settings, card);
    if (policy == SYNC_APP || __builtin_popcount(flags & CU_CTX_SCHED_MASK) > 1)
        return flags;
    return (flags & ~(unsigned)CU_CTX_SCHED_MASK) | SCHEDULES[policy];
}
