#include "cli/util/options.h"

#include "cli/util/text.h"
#include "common/settings/settings.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_SETTING = 1000, MAX_OPTIONS = 64 };

const struct choice ENV_FILE_CHOICE = {FIRST_SETTING - 1, "env-file", "FILE",
                                       "settings and other variables, as tune writes them"};

static struct {
    struct list in_files;
    uint32_t as_options; /* bit i: SETTINGS[i] */
} given;

static _Noreturn void print_help(const struct usage *usage)
{
    printf("Usage: gpufast %s\n\n%s\n\nOptions:\n", usage->synopsis, usage->description);
    for (size_t i = 0; i < COUNT_OF(usage->choices); i++)
        for (const struct choice *choice = usage->choices[i]; choice && choice->name; choice++)
            printf("  %-4s%-24s%s\n", islower(choice->key) ? text_of("-%c,", choice->key) : "",
                   text_of("--%s %s", choice->name, choice->value ? choice->value : ""),
                   choice->help);
    printf("  %-4s%-24s%s\n", "-h,", "--help", "show this");
    if (usage->takes_settings)
        printf("\nSettings:\n      %-24s%s\n", "--env-file FILE", ENV_FILE_CHOICE.help);
    for (const struct setting *row = SETTINGS; usage->takes_settings && row->name; row++)
        printf("      %-24s%s: %s\n%30s%s\n", text_of("--%s VALUE", row->flag), row->name,
               row->meaning, "", row->accepts);
    exit(0);
}

void option_check_setting(const char *name, const char *value)
{
    const struct setting *setting = setting_named(name);
    struct settings unused = {0};
    if (!setting && starts_with(name, "GPUFAST"))
        quit(STATUS_USAGE, "no such setting: %s", name);
    if (setting && !setting_apply(setting, value, &unused))
        quit(STATUS_USAGE, "--%s (%s) takes %s, not '%.80s'", setting->flag, name, setting->accepts,
             value);
}

static void take_file(const char *path)
{
    struct list assignments = env_file_read(path);
    for (size_t i = 0; i < assignments.count; i++)
        option_check_setting(name_in(assignments.items[i]), strchr(assignments.items[i], '=') + 1);
    list_extend(&given.in_files, assignments.items);
}

struct list options_from_files(void)
{
    struct list kept = {0};
    for (size_t i = 0; i < given.in_files.count; i++) {
        const struct setting *setting = setting_named(name_in(given.in_files.items[i]));
        if (!setting || !(given.as_options >> (setting - SETTINGS) & 1))
            list_add(&kept, given.in_files.items[i]);
    }
    return kept;
}

void options_apply_files(void)
{
    struct list assignments = options_from_files();
    for (size_t i = 0; i < assignments.count; i++)
        putenv(assignments.items[i]);
}

int options_next(const struct usage *usage, int argc, char **argv)
{
    struct option table[MAX_OPTIONS] = {{"help", no_argument, NULL, 'h'}};
    struct option *next = table + 1;
    const char *letters = "+:h";
    for (size_t i = 0; i < COUNT_OF(usage->choices); i++)
        for (const struct choice *choice = usage->choices[i]; choice && choice->name; choice++) {
            *next++ = (struct option){choice->name, choice->value != NULL, NULL, choice->key};
            if (islower(choice->key))
                letters = text_of("%s%c%s", letters, choice->key, choice->value ? ":" : "");
        }
    for (int i = 0; usage->takes_settings && SETTINGS[i].name; i++)
        *next++ = (struct option){SETTINGS[i].flag, required_argument, NULL, FIRST_SETTING + i};
    if (usage->takes_settings)
        *next = (struct option){ENV_FILE_CHOICE.name, required_argument, NULL, ENV_FILE_CHOICE.key};

    for (;;) {
        const char *word = argv[optind];
        int key = getopt_long(argc, argv, letters, table, NULL);
        if (key == 'h')
            print_help(usage);
        if (key == '?' || key == ':')
            quit(STATUS_USAGE, "%s %s; see gpufast %s --help", word,
                 key == ':' ? "needs a value" : "is not an option", argv[0]);
        if (key == ENV_FILE_CHOICE.key) {
            take_file(optarg);
            continue;
        }
        if (key < FIRST_SETTING)
            return key;
        given.as_options |= 1U << (key - FIRST_SETTING);
        option_check_setting(SETTINGS[key - FIRST_SETTING].name, optarg);
        setenv(SETTINGS[key - FIRST_SETTING].name, optarg, 1);
    }
}

char **options_command(int argc, char **argv)
{
    if (optind >= argc)
        quit(STATUS_USAGE, "no command given; see gpufast %s --help", argv[0]);
    return argv + optind;
}

int option_count(const char *name, const char *text, int least, int most)
{
    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (end == text || end[strspn(end, " ")] || count < least || count > most)
        quit(STATUS_USAGE, "--%s takes a whole number from %d to %d, not '%s'", name, least, most,
             text);
    return (int)count;
}

double option_seconds(const char *name, const char *text)
{
    int64_t duration_ms = 0;
    if (!duration_parse(text, &duration_ms))
        quit(STATUS_USAGE, "--%s takes " DURATION_FORMS ", not '%s'", name, text);
    return (double)duration_ms / 1000;
}
