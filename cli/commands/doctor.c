/* gpufast doctor */
#include "cli/commands/commands.h"
#include "cli/probe/diagnosis.h"
#include "cli/probe/inspect.h"
#include "cli/probe/preload.h"
#include "cli/util/cli.h"
#include "cli/util/text.h"

#include <getopt.h>
#include <unistd.h>

static const struct choice CHOICES[] = {
    {'J', "json", NULL, "print JSON"},
    {'F', "forget", NULL, "remove PROGRAM's profiles, or without one all of them"},
    {0}};

const struct usage DOCTOR_USAGE = {
    .synopsis = "doctor [options] [PROGRAM]",
    .description = "Shows the driver, the cards and the settings, and what the shim will do for\n"
                   "PROGRAM. The status is 1 only for a fault.",
    .choices = {CHOICES},
    .takes_settings = true,
};

static void print_list(const char *label, const json_t *list)
{
    printf("  %-16s%s", label, json_array_size(list) ? "" : "none");
    for (size_t i = 0; i < json_array_size(list); i++)
        printf("%s%s", i ? ", " : "", json_string_value(json_array_get(list, i)));
    putchar('\n');
}

static void print_node(const struct node *node, const json_t *diagnosis)
{
    printf("%s\n  %s\n", styled(BOLD, "Node"), node_summary(node));
    const json_t *cards = json_at(diagnosis, "gpu.cards");
    for (int i = 0; i < node->card_count; i++) {
        int persistence = node->cards[i].persistence;
        printf("  card %-11d%s, compute mode %s, persistence mode %s\n", i, node->cards[i].name,
               text_at(json_array_get(cards, (size_t)i), "compute_mode", "none"),
               persistence < 0 ? "unknown"
               : persistence   ? "on"
                               : "off");
    }
    print_list("GPU processes", json_at(diagnosis, "gpu_processes"));
    printf("\n%s\n  %-16s%s (%s)\n", styled(BOLD, "Shim"), "library",
           text_at(diagnosis, "library", "none"),
           true_at(diagnosis, "preloaded") ? "preloaded" : "not preloaded in this shell");
    print_list("other preloads", json_at(diagnosis, "other_preloads"));
    print_list("inherited", json_at(diagnosis, "inherited"));
    const char *name = NULL;
    json_t *setting = NULL;
    json_object_foreach(json_at(diagnosis, "settings"), name, setting)
    {
        const char *value = text_at(setting, "value", "none");
        printf("  %-20s%s%s\n", name, *value ? value : "unset",
               true_at(setting, "default") ? "" : styled(CYAN, " (set)"));
    }
}

static void print_choices(json_t *choices)
{
    const char *name = NULL;
    json_t *choice = NULL;
    json_object_foreach(choices, name, choice)
    {
        printf("  %-16s%s: %s\n", name,
               true_at(choice, "applies") ? styled(GREEN, "yes") : styled(YELLOW, "no"),
               terminal_text(text_at(choice, "detail", "none")));
    }
}

static void print_profile(const json_t *profile)
{
    const char *script = text_at(profile, "script", "");
    printf("\n%s%s%s, at the level %s\n  %-16s", styled(BOLD, "Profile"), *script ? " of " : "",
           terminal_text(script), text_at(profile, "level", "none"), "learned");
    const char *name = NULL;
    const char *comma = "";
    json_t *number = NULL;
    json_object_foreach(json_at(profile, "learned"), name, number)
    {
        json_int_t value = json_integer_value(number);
        if (value)
            printf("%s%s %s", comma, name,
                   strcmp(name, "cards") == 0 ? cards_text((card_set)value)
                                              : text_of("%lld", value));
        comma = value ? ", " : comma;
    }
    putchar('\n');
    print_choices(json_at(profile, "follows"));
}

static int forget(const char *program)
{
    const struct settings *settings = settings_in(environ);
    const char *path = program ? inspect_program(program).path : NULL;
    if (program && !path)
        quit(STATUS_FAULT, "%s: no such program", program);
    struct list files = profiles_of(settings, path, PROFILE_SUFFIX);
    size_t count = files.count;
    for (size_t i = 0; i < count; i++) {
        list_add(&files, profile_companion(files.items[i], IMPORTS_SUFFIX));
        list_add(&files, profile_companion(files.items[i], CAUSE_SUFFIX));
        list_add(&files, profile_companion(files.items[i], KERNELS_SUFFIX));
    }
    list_extend(&files, profiles_of(settings, path, SHARED_SUFFIX).items);
    list_extend(&files, profiles_of(settings, path, KERNELS_SUFFIX).items);
    for (size_t i = 0; i < files.count; i++)
        if (unlink(files.items[i]) != 0 && errno != ENOENT)
            quit(STATUS_FAULT, "cannot remove %s: %s", files.items[i], strerror(errno));
    printf("forgot %zu profile%s\n", count, count == 1 ? "" : "s");
    return 0;
}

static void print_levels(json_t *levels)
{
    static const char *const WAYS[] = {"LD_PRELOAD, gpufast run", "gpufast batch",
                                       "gpufast shell, batch --level max"};
    printf("\n%s\n", styled(BOLD, "What each level would give"));
    for (enum level level = LEVEL_DEFAULT; level <= LEVEL_MAX; level++) {
        const char *given = "";
        const char *name = NULL;
        json_t *choice = NULL;
        json_t *choices = json_at(levels, LEVEL_NAMES[level]);
        json_object_foreach(choices, name, choice)
        {
            if (true_at(choice, "applies"))
                given = text_append(given, ", ", name);
        }
        printf("  %-16s%s (%s)\n", LEVEL_NAMES[level], *given ? given : "nothing", WAYS[level]);
        if (level == LEVEL_MAX && !true_at(choices, "standby.applies"))
            printf("  %-16sno standby with a context: %s\n", "",
                   text_at(choices, "standby.detail", "none"));
    }
}

static void print_program(const json_t *program)
{
    printf("\n%s\n  %-16s%s%s\n", styled(BOLD, text_at(program, "path", "none")), "runtime",
           text_at(program, "runtime", "none"),
           true_at(program, "links_driver") ? ", and -lcuda" : "");
    if (json_is_string(json_at(program, "interpreter")))
        printf("  %-16s%s\n", "interpreter", text_at(program, "interpreter", "none"));
    print_choices(json_at(program, "mechanisms"));
    print_levels(json_at(program, "levels"));
    const json_t *profiles = json_at(program, "profiles");
    for (size_t i = 0; i < json_array_size(profiles); i++)
        print_profile(json_array_get(profiles, i));
}

int command_doctor(int argc, char **argv)
{
    struct list inherited = inherited_settings();
    bool as_json = false;
    bool forgets = false;
    const char *program = NULL;
    while (optind < argc) {
        int key = options_next(&DOCTOR_USAGE, argc, argv);
        if (key != -1)
            *(key == 'F' ? &forgets : &as_json) = true;
        else if (optind < argc && program)
            quit(STATUS_USAGE, "doctor takes one program, without its arguments");
        else if (optind < argc)
            program = argv[optind++];
    }
    options_apply_files();
    if (forgets)
        return forget(program);
    const struct node *node = node_probe();
    json_t *diagnosis = diagnose(node, program, inherited);
    if (as_json) {
        puts(json_dumps(diagnosis, JSON_INDENT(2)));
    } else {
        print_node(node, diagnosis);
        if (json_is_object(json_at(diagnosis, "program")))
            print_program(json_at(diagnosis, "program"));
    }
    int status = 0;
    const json_t *findings = json_at(diagnosis, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        bool fault = strcmp(text_at(finding, "level", "none"), "fault") == 0;
        if (fault)
            status = STATUS_FAULT;
        if (!as_json)
            printf("%s%s: %s\n", i ? "" : "\n",
                   styled(fault ? RED : YELLOW, text_at(finding, "level", "none")),
                   text_at(finding, "message", "none"));
    }
    return status;
}
