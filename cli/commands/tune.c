/* gpufast tune */
#include "cli/bench/present.h"
#include "cli/commands/commands.h"
#include "cli/probe/inspect.h"
#include "cli/probe/preload.h"
#include "cli/tune/candidates.h"
#include "cli/tune/trials.h"
#include "cli/util/cli.h"
#include "cli/util/text.h"
#include "common/system/scheduler.h"

#include <getopt.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static const struct choice CHOICES[] = {
    {'G', "goal", "time|cpu", "cpu: find the GPUFAST_SYNC that saves most for 2% of the time"},
    {'Y', "try", "LIST", "only these of early,cards,keeper,exit,reset,queues,copies,modules"},
    {'o', "output", "FILE", "write the winning settings, for --env-file"},
    {0},
};

const struct usage TUNE_USAGE = {
    .synopsis = "tune [options] -- COMMAND...",
    .description = "Watches one run of COMMAND, and tries each setting that this allows, 6 times\n"
                   "against the best so far. It keeps those that gain, with the same results.",
    .choices = {PLAN_CHOICES, CHOICES},
    .takes_settings = true,
};

struct tuning {
    struct plan plan;
    const char *wanted; /* a list of globs */
    struct situation situation;
    struct list winners;
};

static const char *checked_names(const char *list)
{
    char *rest = text_of("%s", list);
    for (const char *name = NULL; (name = strsep(&rest, ","));) {
        bool known = globs_match(name, "modules");
        for (const struct proposer *proposer = PROPOSERS; proposer->name; proposer++)
            known = known || globs_match(name, proposer->name);
        if (!known)
            quit(STATUS_USAGE, "--try: no such step: '%s'; see gpufast tune --help", name);
    }
    return list;
}

static bool is_cpu_goal(const char *goal)
{
    if (strcasecmp(goal, "cpu") != 0 && strcasecmp(goal, "time") != 0)
        quit(STATUS_USAGE, "--goal takes time or cpu, not '%s'", goal);
    return strcasecmp(goal, "cpu") == 0;
}

static bool is_wanted(const struct tuning *tuning, const struct proposer *proposer)
{
    bool is_asked_for = strcmp(tuning->wanted, "*") != 0;
    if (proposer->may_hang && !is_asked_for)
        printf("  %-8snot tried: it can hang a run; --try %s tries it\n", proposer->name,
               proposer->name);
    return is_asked_for ? globs_match(tuning->wanted, proposer->name) : !proposer->may_hang;
}

/* Gives true where noise may have hidden a gain. */
static bool try_candidate(struct tuning *tuning, const struct proposer *proposer)
{
    struct list variables = list_of(environ, tuning->winners.items);
    tuning->situation.variables = variables.items;
    struct candidate candidate = proposer->propose(&tuning->situation);
    if (candidate.why_not) {
        printf("  %-8snot tried: %s\n", proposer->name, candidate.why_not);
        return false;
    }
    fflush(stdout);
    struct trial trial = trial_run(&tuning->plan, &tuning->winners, candidate.assignments);
    printf("  %-8s%s\n", proposer->name, shell_assignments(candidate.assignments.items));
    if (trial.fault || trial.wall.low <= 1) {
        printf("%10s%s: %s\n", "", styled(YELLOW, "dropped"),
               trial.fault ? trial.fault : speedup_text(trial.wall));
        return !trial.fault && trial.wall.high > 1.05;
    }
    printf("%10s%s: saves %s, %s\n%10sprice: %s\n", "", styled(GREEN, "kept"),
           duration_text(trial.seconds_saved), speedup_text(trial.wall), "", candidate.price);
    list_extend(&tuning->winners, candidate.assignments.items);
    return false;
}

/* Neither spin nor yield ever lets a core rest, so two policies are left to try. */
static void tune_for_cpu(struct tuning *tuning)
{
    static char *const POLICIES[] = {"GPUFAST_SYNC=adaptive", "GPUFAST_SYNC=block"};
    const char *best = NULL;
    double best_ratio = 1;
    unsetenv("GPUFAST_SYNC");
    printf("%s\n", styled(BOLD, "Wait policies"));
    for (size_t i = 0; i < COUNT_OF(POLICIES); i++) {
        fflush(stdout);
        struct trial trial =
            trial_run(&tuning->plan, &tuning->winners, (struct list){WORDS(POLICIES[i]), 1});
        const struct arm *arms = trial.experiment->arms;
        printf("  %s\n", POLICIES[i]);
        if (!trial.fault)
            printf("    CPU time: %s\n    wall time: %+.1f%%, %s\n",
                   cpu_saving_text(arms, arms + 1), 100 / trial.wall.ratio - 100,
                   speedup_text(trial.wall));
        const char *flaw = trial.fault                   ? trial.fault
                           : trial.cpu.low <= 1          ? "it saves no CPU time"
                           : trial.wall.ratio < 1 / 1.02 ? "it costs over 2% of the wall time"
                                                         : NULL;
        if (flaw) {
            printf("    %s: %s\n", styled(YELLOW, "dropped"), flaw);
        } else if (trial.cpu.ratio > best_ratio) {
            best = POLICIES[i];
            best_ratio = trial.cpu.ratio;
        }
    }
    if (best)
        list_add(&tuning->winners, best);
}

static void print_advice(const struct tuning *tuning)
{
    const char *pieces[] = {
        advice_on_compilation(&tuning->plan, tuning->winners),
        advice_on_loading(&tuning->plan, tuning->winners, &tuning->situation.seen)};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        if (pieces[i])
            printf("  %-8s%s\n", "modules", pieces[i]);
    if (!pieces[0] && !pieces[1])
        printf("  %-8sno time is lost to PTX compilation or eager loading\n", "modules");
}

static void tune_for_time(struct tuning *tuning)
{
    struct inspection program = inspect_program(tuning->plan.command[0]);
    /* Watched without an early start, which would hide what comes before the first call. */
    struct list plain = list_of(WORDS("GPUFAST_EARLY=off", "GPUFAST_CARDS=used"), NULL);
    tuning->situation =
        (struct situation){observation_of(trial_observe(&tuning->plan, plain)),
                           inspection_shows_cuda(&program), NULL, slurm_would_wait(false)};
    if (!tuning->situation.seen.processes)
        quit(STATUS_FAULT, "nothing to tune: no process of this command used CUDA with the shim on "
                           "and ended by exit(); see gpufast doctor");
    printf("%s\n", styled(BOLD, "Observed"));
    observation_print(&tuning->situation.seen);
    printf("\n%s\n", styled(BOLD, "Settings"));
    uint32_t undecided = 0;
    for (int i = 0; PROPOSERS[i].name; i++)
        if (is_wanted(tuning, &PROPOSERS[i]) && try_candidate(tuning, &PROPOSERS[i]))
            undecided |= 1U << i;
    /* Once more, on top of the later winners: an early start gains more beside a keeper. */
    for (int i = 0; PROPOSERS[i].name; i++)
        if ((undecided >> i & 1) && try_candidate(tuning, &PROPOSERS[i]))
            printf("%10sthe timings are noisy: more --runs may show a gain\n", "");
    if (globs_match(tuning->wanted, "modules"))
        print_advice(tuning);
}

/* The winners, after the settings that the user gave and that they were measured with. */
static struct list all_settings(const struct tuning *tuning)
{
    struct list all = {0};
    for (const struct setting *setting = SETTINGS; setting->name; setting++) {
        const char *value = getenv(setting->name);
        if (value && *value)
            list_add(&all, text_of("%s=%s", setting->name, value));
    }
    struct list from_files = options_from_files();
    for (size_t i = 0; i < from_files.count; i++)
        if (!starts_with(from_files.items[i], "GPUFAST"))
            list_add(&all, from_files.items[i]);
    list_extend(&all, tuning->winners.items);
    return all;
}

static void write_settings(const char *path, struct list settings)
{
    FILE *file = output_open(path);
    fputs("# From gpufast tune, format 1. Give this file to gpufast run, batch or ab with "
          "--env-file.\n",
          file);
    for (size_t i = 0; i < settings.count; i++)
        fprintf(file, "export %s\n", shell_assignments(WORDS(settings.items[i])));
    output_close(file, path);
}

static void confirm(const struct tuning *tuning)
{
    fflush(stdout);
    struct trial trial = trial_run(&tuning->plan, NULL, tuning->winners);
    const struct experiment *experiment = trial.experiment;
    printf("\n%s\n", styled(BOLD, "Against stock"));
    if (!experiment->arms[1].failure)
        present_results(experiment);
    if (trial.fault)
        quit(STATUS_FAULT, "do not use the shim for this command: %s", trial.fault);
    printf("  %s to %s: %s\n", duration_text(arm_spread(&experiment->arms[0], WALL).median),
           duration_text(arm_spread(&experiment->arms[1], WALL).median), speedup_text(trial.wall));
    printf("  CPU time: %s\n", cpu_saving_text(&experiment->arms[0], &experiment->arms[1]));
    if (!results_all_comparable(experiment->results))
        warning("some results could not be compared, so a setting may have changed them");
}

int command_tune(int argc, char **argv)
{
    struct tuning tuning = {.plan = {.runs = 6, .warmup = 1}, .wanted = "*"};
    struct list inherited = inherited_settings();
    const char *output = NULL;
    bool for_cpu = false;
    for (int key = 0; (key = options_next(&TUNE_USAGE, argc, argv)) != -1;) {
        if (key == 'Y')
            tuning.wanted = checked_names(optarg);
        else if (key == 'G')
            for_cpu = is_cpu_goal(optarg);
        else if (key == 'o')
            output = output_checked(optarg);
        else
            plan_take_option(&tuning.plan, key, optarg);
    }
    if (for_cpu && strcmp(tuning.wanted, "*") != 0)
        quit(STATUS_USAGE, "--try chooses among the steps of --goal time");
    char **command = plan_finish(&tuning.plan, argc, argv);
    note_inherited(inherited);
    options_apply_files();
    children_adopt();
    experiment_check_node(node_probe());

    (for_cpu ? tune_for_cpu : tune_for_time)(&tuning);
    confirm(&tuning);

    struct list settings = all_settings(&tuning);
    printf("\n%s\n  %s%sgpufast run -- %s\n", styled(BOLD, "Run it as"),
           shell_assignments(settings.items), settings.count ? " " : "", shell_line(command));
    if (output)
        write_settings(output, settings);
    return 0;
}
