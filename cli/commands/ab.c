/* gpufast ab */
#include "cli/bench/present.h"
#include "cli/commands/commands.h"
#include "cli/probe/preload.h"
#include "cli/util/cli.h"
#include "cli/util/text.h"
#include "common/settings/settings.h"

#include <getopt.h>
#include <wordexp.h>

static const struct choice CHOICES[] = {
    {'B', "back-to-back", "N", "runs in a row, for throughput (default 10; 0: none)"},
    {'O', "breakdown", "N", "extra runs that show where the time went (default 3; 0: none)"},
    {'A', "levels", "N",
     "extra rounds at fast and max, unless a level or variant is given (default 3; 0: none)"},
    {'F', "first-run", NULL, "time first runs, with no keeper or profile from an earlier one"},
    {'V', "variant", "'A=B ...'", "one more arm, with these variables; GPUFAST=off makes it stock"},
    {'n', "name", "LABEL", "names the variant before it"},
    {'s', "setup", "COMMAND", "runs before each round of the variant before it, or of every arm"},
    {'c', "cleanup", "COMMAND", "runs after each such round"},
    {'J', "export-json", "FILE", "write the figures with hyperfine's fields, and more"},
    {'M', "export-markdown", "FILE", "write them as a table"},
    {'E', "export-csv", "FILE", "write them with hyperfine's columns, and more"},
    {0},
};

const struct usage AB_USAGE = {
    .synopsis = "ab [options] -- COMMAND...",
    .description =
        "Times COMMAND without and with the shim, 10 times each in a balanced order, and\n"
        "compares its results. The status is 1 if they differ or the command fails.",
    .choices = {PLAN_CHOICES, CHOICES},
    .takes_settings = true,
};

static void check_assignment(const char *word)
{
    size_t length = name_length(word);
    if (!length || word[length] != '=')
        quit(STATUS_USAGE, "--variant takes NAME=VALUE words, not '%s'", word);
    option_check_setting(name_in(word), word + length + 1);
}

static void add_variant(struct experiment *experiment, const char *text)
{
    wordexp_t words;
    if (experiment->arm_count == MAX_ARMS)
        quit(STATUS_USAGE, "there can be at most %d variants", MAX_ARMS - 2);
    if (wordexp(text, &words, WRDE_NOCMD) != 0 || !words.we_wordc)
        quit(STATUS_USAGE, "--variant takes NAME=VALUE words, quoted as in a shell, not '%s'",
             text);
    struct arm *arm = &experiment->arms[experiment->arm_count++];
    *arm = (struct arm){
        .name = text, .setup = experiment->arms[0].setup, .cleanup = experiment->arms[0].cleanup};
    for (size_t i = 0; i < words.we_wordc; i++)
        check_assignment(words.we_wordv[i]);
    list_extend(&arm->assignments, words.we_wordv);

    struct settings settings = {.enabled = true};
    const char *master = value_in(words.we_wordv, "GPUFAST");
    setting_apply(setting_named("GPUFAST"), master ? master : "", &settings);
    arm->stock = !settings.enabled;
}

/* Before any variant, an option is for both of the first arms. */
static void take_arm_option(struct experiment *experiment, int key, const char *value)
{
    int last = experiment->arm_count - 1;
    if (key == 'n' && last == 1)
        quit(STATUS_USAGE, "--name comes after the --variant that it names");
    for (int i = last == 1 ? 0 : last; i <= last; i++) {
        struct arm *arm = &experiment->arms[i];
        *(key == 'n' ? &arm->name : key == 's' ? &arm->setup : &arm->cleanup) = value;
    }
}

/* They are part of what is being tried, so no stock arm gets them. A variant's own win. */
static void add_file_variables(struct experiment *experiment)
{
    for (struct arm *arm = experiment->arms; arm < experiment->arms + experiment->arm_count; arm++)
        if (!arm->stock)
            arm->assignments = list_of(options_from_files().items, arm->assignments.items);
}

/* It has stock runs of its own, and no say in the first one's figures or status. */
static const struct experiment *try_levels(const struct experiment *first, int rounds)
{
    static struct experiment levels = {
        .arms = {{.name = "stock", .stock = true}, {.name = "fast"}, {.name = "max"}},
        .arm_count = 3};
    const struct arm *shim = &first->arms[1];
    if (!rounds || first->arm_count > 2 || first->plan.first_runs || first->failure ||
        children_interrupted() || !shim->observed ||
        setting_is_given(shim->settings, "GPUFAST_LEVEL"))
        return NULL;
    levels.plan = first->plan;
    levels.plan.runs = rounds < 2 ? 2 : rounds;
    levels.plan.warmup = levels.plan.burst = levels.plan.observations = 0;
    levels.plan.drop_failed_arms = true;
    for (struct arm *arm = levels.arms; arm < levels.arms + levels.arm_count; arm++) {
        arm->setup = shim->setup;
        arm->cleanup = shim->cleanup;
        if (!arm->stock)
            arm->assignments =
                list_of(shim->assignments.items, WORDS(text_of("GPUFAST_LEVEL=%s", arm->name)));
    }
    experiment_run(&levels);
    return &levels;
}

static int final_status(const struct experiment *experiment)
{
    experiment_quit_if_unfinished(experiment);
    for (int i = 1; i < experiment->arm_count; i++)
        if (results_differ(experiment->results, i))
            return STATUS_FAULT;
    return 0;
}

int command_ab(int argc, char **argv)
{
    static struct experiment experiment = {
        .plan = {.runs = 10, .warmup = 1, .burst = 10, .observations = 3},
        .arms = {{.name = "stock", .stock = true}, {.name = "gpufast"}},
        .arm_count = 2,
    };
    struct {
        const char *path;
        __typeof__(export_json) *write;
    } exports[] = {{NULL, export_json}, {NULL, export_markdown}, {NULL, export_csv}};
    int level_rounds = 3;
    experiment.inherited = inherited_settings();
    for (int key = 0; (key = options_next(&AB_USAGE, argc, argv)) != -1;) {
        if (key == 'B')
            experiment.plan.burst = option_count("back-to-back", optarg, 0, 100000);
        else if (key == 'O')
            experiment.plan.observations = option_count("breakdown", optarg, 0, 1000);
        else if (key == 'A')
            level_rounds = option_count("levels", optarg, 0, 1000);
        else if (key == 'F')
            experiment.plan.first_runs = true;
        else if (key == 'V')
            add_variant(&experiment, optarg);
        else if (key == 'n' || key == 's' || key == 'c')
            take_arm_option(&experiment, key, optarg);
        else if (key == 'J' || key == 'M' || key == 'E')
            exports[key == 'J' ? 0 : key == 'M' ? 1 : 2].path = output_checked(optarg);
        else
            plan_take_option(&experiment.plan, key, optarg);
    }
    plan_finish(&experiment.plan, argc, argv);
    if (experiment.plan.first_runs) /* a run in a row is a later one */
        experiment.plan.burst = 0;
    note_inherited(experiment.inherited);
    add_file_variables(&experiment);
    children_adopt();
    experiment.node = node_probe();
    experiment.caveat = experiment_check_node(experiment.node);

    experiment_run(&experiment);
    experiment.levels = try_levels(&experiment, level_rounds);
    bool stdout_taken = false;
    for (size_t i = 0; i < COUNT_OF(exports); i++)
        stdout_taken |= exports[i].path && strcmp(exports[i].path, "-") == 0;
    if (!stdout_taken)
        present_experiment(&experiment);
    for (size_t i = 0; i < COUNT_OF(exports) && experiment.arms[0].runs; i++)
        if (exports[i].path) {
            FILE *file = output_open(exports[i].path);
            exports[i].write(file, &experiment);
            output_close(file, exports[i].path);
        }
    return final_status(&experiment);
}
