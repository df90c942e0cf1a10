#include "cli/bench/experiment.h"

#include "cli/batch/service.h"
#include "cli/probe/preload.h"
#include "cli/util/cli.h"
#include "cli/util/text.h"
#include "common/batch/batch.h"
#include "common/policy/level_policy.h"
#include "common/system/processes.h"
#include "common/system/scheduler.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* What an arm does in one round, between its set-up and its clean-up. */
typedef void arm_body(struct experiment *experiment, struct arm *arm);

static bool going(const struct experiment *experiment, const struct arm *arm)
{
    return !experiment->failure && !arm->failure && !children_interrupted();
}

static void note_failure(struct experiment *experiment, struct arm *arm, const char *what,
                         const struct timing *timing)
{
    if (!going(experiment, arm))
        return;
    const char *how =
        timing->timed_out        ? text_of("took over %s", duration_text(experiment->plan.timeout))
        : timing->needs_terminal ? "needs the terminal, and gpufast runs in the background,"
        : timing->signal ? text_of("was killed by %s, with status %d", signal_name(timing->signal),
                                   timing->status)
                         : text_of("ended with status %d", timing->status);
    arm->failure = text_of("%s %s in arm '%s'%s%s%s%s", what, how, arm->name,
                           *timing->errors ? "; the end of its stderr:\n" : "\n", timing->errors,
                           *timing->output ? "the end of its stdout:\n" : "", timing->output);
    if (!experiment->plan.drop_failed_arms || arm == experiment->arms)
        experiment->failure = arm->failure;
}

static void run_hook(struct experiment *experiment, struct arm *arm, const char *option,
                     const char *script)
{
    if (!script)
        return;
    char *command[] = {"/bin/sh", "-c", (char *)script, NULL};
    struct timing timing =
        launch(&(struct launch){.command = command,
                                .environment = environment_for(true, arm->assignments.items),
                                .timeout = experiment->plan.timeout,
                                .shown = experiment->plan.show_output});
    if (timing.status != 0 || timing.timed_out)
        note_failure(experiment, arm, option, &timing);
}

/* Gives false if the run does not count. An observed run has an environment of its own. */
static bool run_once(struct experiment *experiment, struct arm *arm, char **environment,
                     struct timing *timing)
{
    const struct plan *plan = &experiment->plan;
    *timing = (struct timing){0};
    if (plan->first_runs && arm->profiles)
        remove_tree(arm->profiles);
    if (going(experiment, arm))
        run_hook(experiment, arm, "--prepare", plan->prepare);
    if (!going(experiment, arm))
        return false;
    if (!plan->show_output)
        progress_step(arm->name);
    *timing = launch(&(struct launch){plan->command, environment, plan->input, plan->timeout,
                                      results_before_run(experiment->results), plan->show_output});
    if (timing->timed_out || timing->needs_terminal || !timing->group ||
        (timing->status != 0 && !plan->ignore_failure))
        note_failure(experiment, arm, "the command", timing);
    bool counts = going(experiment, arm);
    bool compared = counts && environment == arm->environment;
    results_after_run(experiment->results, compared ? (int)(arm - experiment->arms) : -1, arm->name,
                      timing->status);
    return counts;
}

static bool run_alone(struct experiment *experiment, struct arm *arm, char **environment,
                      struct timing *timing)
{
    bool counts = run_once(experiment, arm, environment, timing);
    launch_await_helpers(timing);
    return counts;
}

static double wall_seconds(const struct timing *timing)
{
    return (double)(timing->ended - timing->began) / 1e9;
}

static void untimed_run(struct experiment *experiment, struct arm *arm)
{
    struct timing timing;
    run_alone(experiment, arm, arm->environment, &timing);
}

static void timed_run(struct experiment *experiment, struct arm *arm)
{
    struct timing timing;
    if (!run_alone(experiment, arm, arm->environment, &timing))
        return;
    /* The kernel may round a tiny CPU time to 0, and a ratio needs more. */
    double values[MEASURE_COUNT] = {
        [WALL] = wall_seconds(&timing),   [USER] = timing.user,
        [SYSTEM] = timing.system,         [CPU] = fmax(timing.user + timing.system, 1e-6),
        [PEAK_BYTES] = timing.peak_bytes, [STATUS] = timing.status};
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        arm->samples[measure][arm->runs] = values[measure];
    arm->runs++;
}

/* Each run starts as the last ends, and so meets its teardown. The last one's counts too. */
static void burst(struct experiment *experiment, struct arm *arm)
{
    struct timing timing = {0};
    double seconds = 0;
    for (int i = 0; i < experiment->plan.burst; i++) {
        if (!run_once(experiment, arm, arm->environment, &timing))
            return;
        seconds += wall_seconds(&timing);
    }
    int64_t began = now_ns();
    launch_await_helpers(&timing);
    arm->burst_seconds = seconds + to_ms(now_ns() - began) / 1000;
    arm->burst_runs = experiment->plan.burst;
}

/* A stock arm gets a shim that only looks on. */
static char **observing_environment(const struct arm *arm, const char *folder)
{
    struct list assignments = list_of(arm->stock ? arm->assignments.items : arm->environment, NULL);
    for (const struct setting *setting = SETTINGS; arm->stock && setting->name; setting++)
        list_add(&assignments, text_of("%s=", setting->name));
    if (arm->stock)
        list_extend(&assignments, WORDS("GPUFAST_DEFER=off", "GPUFAST_EXIT=driver",
                                        "GPUFAST_KEEP=0", "GPUFAST_PINNED=off"));
    list_add(&assignments, text_of("GPUFAST_REPORT=%s", folder));
    return environment_for(false, assignments.items);
}

/* At the level max a run is timed as it is after a pause, when its standby is ready. */
static void await_standby(const struct arm *arm)
{
    enum { STANDBY_START_US = 400000 };
    if (value_in(arm->environment, BATCH_VARIABLE))
        usleep(STANDBY_START_US);
}

static void observe(struct experiment *experiment, struct arm *arm)
{
    for (int i = 0; i < experiment->plan.observations; i++) {
        struct timing timing;
        const char *folder = reports_new_folder();
        await_standby(arm);
        if (experiment->plan.first_runs && !arm->setup)
            children_end_all();
        bool counts = run_alone(experiment, arm, observing_environment(arm, folder), &timing);
        json_t *reports = reports_collect(folder);
        if (!counts || !reports_last(reports))
            return;
        double phases[PHASE_COUNT];
        reports_phases(reports, &timing, phases);
        arm->reports = reports;
        arm->observed++;
        arm->recorded_saving += (reports_saving(reports) - arm->recorded_saving) / arm->observed;
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            arm->phases[phase] += (phases[phase] - arm->phases[phase]) / arm->observed;
    }
}

static void burst_and_observe(struct experiment *experiment, struct arm *arm)
{
    burst(experiment, arm);
    observe(experiment, arm);
}

/* The user's profiles must not steer an arm, nor one arm's another. */
static void set_environment(struct arm *arm, char *const *more)
{
    struct list assignments = list_of(arm->assignments.items, NULL);
    if (arm->profiles)
        list_add(&assignments, text_of("GPUFAST_PROFILES=%s", arm->profiles));
    list_extend(&assignments, more);
    arm->environment = environment_for(arm->stock, assignments.items);
}

static void prepare_arm(const struct plan *plan, struct arm *arm)
{
    arm->settings = settings_in(environment_for(arm->stock, arm->assignments.items));
    if (arm->settings->level > LEVEL_DEFAULT)
        arm->profiles = reports_new_folder();
    set_environment(arm, NULL);
    arm->primes = arm->setup || (!arm->stock && !plan->first_runs &&
                                 (arm->profiles || keeper_time_ms(arm->settings, job_id())));
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        arm->samples[measure] = must(calloc((size_t)plan->runs + 1, sizeof(double)));
}

/* Nothing of an arm outlasts its round, so its first run there warms its server, leaves its keeper
 * or asks for its standbys. A command that leaves none is not run twice again. */
static void prime(struct experiment *experiment, struct arm *arm, bool served)
{
    untimed_run(experiment, arm);
    if (served) /* only a launch that is a repeat gets a template */
        untimed_run(experiment, arm);
    await_standby(arm);
    bool kept = helper_child();
    arm->later_runs = !arm->stock && (kept || arm->profiles) && !experiment->plan.first_runs;
    arm->primes = arm->setup || served || kept;
}

static void run_arm(struct experiment *experiment, struct arm *arm, arm_body *body)
{
    if (!going(experiment, arm))
        return;
    run_hook(experiment, arm, "--setup", arm->setup);
    bool served = arm->settings->level == LEVEL_MAX && !experiment->plan.first_runs;
    struct service service =
        served ? service_start(arm->settings, DEFAULT_LIMITS) : (struct service){0};
    /* An observed run has this variable, and a standby needs as many as its template had. */
    if (served && !*arm->settings->report)
        list_add(&service.assignments, "GPUFAST_REPORT=");
    if (served)
        set_environment(arm, service.assignments.items);
    if (arm->primes && body != untimed_run)
        prime(experiment, arm, served);
    body(experiment, arm);
    if (served)
        service_end(&service);
    run_hook(experiment, arm, "--cleanup", arm->cleanup);
    children_end_all();
}

static void take_rounds(struct experiment *experiment, int rounds, arm_body *body)
{
    for (int round = 0; round < rounds; round++)
        for (int place = 0; place < experiment->arm_count; place++)
            run_arm(experiment,
                    &experiment->arms[balanced_order(round, place, experiment->arm_count)], body);
}

void experiment_run(struct experiment *experiment)
{
    const struct plan *plan = &experiment->plan;
    int extras = plan->burst + plan->observations > 0;
    int steps = 0;
    putenv(launcher_mark(getpid()));
    unsetenv(BATCH_VARIABLE);
    for (int i = 0; i < experiment->arm_count; i++) {
        struct arm *arm = &experiment->arms[i];
        prepare_arm(plan, arm);
        steps += plan->warmup + plan->runs + plan->burst + plan->observations +
                 (arm->primes ? plan->runs + extras : 0);
    }
    experiment->results = results_new(plan->compared, plan->ignored);
    progress_start(steps);
    take_rounds(experiment, plan->warmup, untimed_run);
    take_rounds(experiment, plan->runs, timed_run);
    take_rounds(experiment, extras, burst_and_observe);
    /* A clock in the output may have ticked only after the last stock run. */
    for (int i = 1; i < experiment->arm_count; i++)
        if (results_differ(experiment->results, i)) {
            run_arm(experiment, experiment->arms, untimed_run);
            break;
        }
    for (int i = 0; i < experiment->arm_count; i++)
        if (experiment->arms[i].profiles)
            remove_tree(experiment->arms[i].profiles);
    progress_end();
}

void experiment_quit_if_unfinished(const struct experiment *experiment)
{
    if (children_interrupted())
        quit(128 + children_interrupted(), "interrupted");
    if (experiment->failure)
        quit(STATUS_FAULT, "%s", experiment->failure);
}

/* One that a program has just left at the level `default`, which its command line shows. */
static bool is_brief_keeper(const struct process *process, void *unused)
{
    (void)unused;
    char words[PATH_MAX + 64] = "";
    process_file(process->pid, "cmdline", words, sizeof words);
    char idle[16] = ""; /* a whole word, with the zero before it and after it */
    int length = snprintf(idle + 1, sizeof idle - 1, "%d", BRIEF_KEEPER_MS);
    return starts_with(process->name, "gpufast-") &&
           memmem(words, sizeof words, idle, (size_t)length + 2);
}

const char *experiment_check_node(const struct node *node)
{
    for (int ms = 0; ms < BRIEF_KEEPER_MS + 1000 && processes_find(is_brief_keeper, NULL) &&
                     !children_interrupted();
         ms += 50)
        usleep(50000);
    struct list users = driver_users();
    unsigned contexts = 0;
    for (int card = 0; card < node->card_count; card++)
        contexts += node->cards[card].processes;
    if (!users.count && !contexts)
        return NULL;
    const char *text = text_of(
        "other processes use the GPU (%s). They shorten the driver's start and exit in every arm, "
        "and may compete for the card; stop them for timings that can be trusted",
        users.count ? shell_line(users.items) : "another user's");
    warning("%s", text);
    return text;
}
