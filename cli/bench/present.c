#include "cli/bench/present.h"

#include "cli/util/cli.h"
#include "cli/util/text.h"

#include <math.h>

enum { BAR_WIDTH = 36 };

const char *speedup_text(struct speedup speedup)
{
    if (!speedup_is_significant(speedup))
        return text_of("no significant difference (95%% interval %.2fx to %.2fx)", speedup.low,
                       speedup.high);
    if (speedup.ratio > 1)
        return text_of("%.2fx faster (95%% interval %.2fx to %.2fx)", speedup.ratio, speedup.low,
                       speedup.high);
    return text_of("%.2fx slower (95%% interval %.2fx to %.2fx)", 1 / speedup.ratio,
                   1 / speedup.high, 1 / speedup.low);
}

const char *cpu_saving_text(const struct arm *baseline, const struct arm *arm)
{
    struct speedup cpu = arm_speedup(baseline, arm, CPU);
    double saved = arm_spread(baseline, CPU).mean - arm_spread(arm, CPU).mean;
    if (!speedup_is_significant(cpu))
        return "no significant difference";
    if (cpu.ratio < 1)
        return text_of("%s more a run", duration_text(fabs(saved)));
    return text_of("%s saved a run, %.0f%% (95%% interval %.0f%% to %.0f%%)", duration_text(saved),
                   100 - 100 / cpu.ratio, 100 - 100 / cpu.low, 100 - 100 / cpu.high);
}

static void print_arm(const struct arm *arm)
{
    struct spread wall = arm_spread(arm, WALL);
    printf("\n%s%s\n", styled(BOLD, arm->name),
           arm->stock ? ""
           : arm->later_runs
               ? " (later runs, with what an earlier one left; --first-run times first ones)"
               : " (first runs: nothing is left from an earlier one)");
    printf("  one run       median %s, mean %s ± %s, range %s to %s (%d runs)\n",
           styled(GREEN, duration_text(wall.median)), duration_text(wall.mean),
           duration_text(wall.deviation), duration_text(wall.min), duration_text(wall.max),
           arm->runs);
    if (arm->burst_runs)
        printf("  back to back  %s a run, %.2f runs/s (%d runs)\n", duration_text(arm_pace(arm)),
               1 / arm_pace(arm), arm->burst_runs);
    printf("  CPU time      %s (user %s, system %s)\n", duration_text(arm_spread(arm, CPU).mean),
           duration_text(arm_spread(arm, USER).mean), duration_text(arm_spread(arm, SYSTEM).mean));
    printf("  peak RSS      %.1f MiB\n", arm_spread(arm, PEAK_BYTES).max / (1 << 20));
}

static void print_phases(const struct arm *arm, double longest)
{
    size_t processes = json_array_size(arm->reports);
    printf("  %s%s\n", arm->name,
           processes > 1
               ? text_of(" (sums over %zu GPU processes; exit lasts until the next one starts)",
                         processes)
               : "");
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        const char *bar = "";
        for (long i = lround(arm->phases[phase] / longest * BAR_WIDTH); i > 0; i--)
            bar = text_of("%s█", bar);
        printf("    %-21s%10s %s\n", PHASE_NAMES[phase].label, duration_text(arm->phases[phase]),
               styled(phase == BEFORE_CUDA || phase == WORK ? BLUE : YELLOW, bar));
    }
}

/* Says what was skipped. Gives whether a context was made in the background. */
static bool print_mechanisms(const struct arm *arm)
{
    bool moved = false;
    const char *name = NULL;
    json_t *outcome = NULL;
    json_object_foreach(json_object_get(reports_last(arm->reports), "mechanisms"), name, outcome)
    {
        const char *reason = text_at(outcome, "reason", NULL);
        if (true_at(outcome, "applied"))
            moved = moved || strcmp(name, "defer") == 0 || strcmp(name, "cards") == 0;
        else if (reason && text_at(outcome, "cause", NULL))
            printf("    %s skipped: %s\n", name, reason);
    }
    return moved;
}

static void print_breakdown(const struct experiment *experiment)
{
    double longest = 0;
    for (int i = 0; i < experiment->arm_count; i++)
        for (int phase = 0; phase < PHASE_COUNT; phase++)
            longest = fmax(longest, experiment->arms[i].phases[phase]);
    if (longest <= 0) {
        if (experiment->plan.observations && !children_interrupted() && !experiment->failure)
            puts("\nNo breakdown: no process of this command used CUDA and ended by exit().");
        return;
    }
    bool moved = false;
    printf("\n%s (from separate runs)\n", styled(BOLD, "Where the time went"));
    for (int i = 0; i < experiment->arm_count; i++) {
        const struct arm *arm = &experiment->arms[i];
        if (arm->observed)
            print_phases(arm, longest);
        if (arm->observed && !arm->stock)
            moved = print_mechanisms(arm) || moved;
    }
    if (moved)
        puts("  The program's own timers may now include the wait for a context: trust these "
             "times.");
}

static void print_comparison(const struct arm *stock, const struct arm *arm)
{
    struct speedup speedup = arm_speedup(stock, arm, WALL);
    enum style style = !speedup_is_significant(speedup) ? YELLOW : speedup.ratio > 1 ? GREEN : RED;
    printf("  %s: %s\n", arm->name, styled(style, speedup_text(speedup)));
    printf("    CPU time: %s\n", cpu_saving_text(stock, arm));
    if (stock->burst_runs && arm->burst_runs)
        printf("    back to back: %.2fx the runs a second\n", arm_pace(stock) / arm_pace(arm));
}

static void print_agreement(const struct result *result)
{
    const struct channel *runs = &result->runs;
    size_t varying = channel_varying_lines(runs);
    size_t timings = runs->timings_differ ? runs->reference->timings : 0;
    if (varying && varying >= runs->reference->count)
        printf("  %s: %s: two stock runs differ %s\n", result->name,
               styled(YELLOW, "not comparable"), channel_variation(runs));
    else if (varying)
        printf("  %s: %zu line%s %s, and the others the same: two stock runs differ %s\n",
               result->name, varying, varying == 1 ? " is" : "s are",
               styled(YELLOW, "not comparable"), channel_variation(runs));
    else
        printf("  %s: the same%s\n", result->name,
               channel_is_shuffled(runs) ? ", in an order that varies between stock runs too" : "");
    if (timings)
        printf("    %zu timing%s set aside: numbers with a unit of time or rate\n", timings,
               timings == 1 ? " was" : "s were");
}

void present_results(const struct experiment *experiment)
{
    const struct results *results = experiment->results;
    for (int i = 0; i < results->count; i++) {
        const struct result *result = &results->channels[i];
        bool same = true;
        for (int arm = 1; arm < experiment->arm_count; arm++) {
            const char *difference = channel_difference(&result->runs, arm);
            if (difference)
                printf("  %s: %s %s\n", result->name, styled(RED, "DIFFERS"), difference);
            same = same && !difference;
        }
        if (i >= CHANNEL_FIRST_FILE && !result->written)
            printf("  %s: %s: no run wrote it\n", result->name, styled(YELLOW, "not comparable"));
        else if (same)
            print_agreement(result);
    }
}

static void print_level(const char *name, const struct experiment *experiment, int index)
{
    const struct arm *arm = &experiment->arms[index];
    if (arm->failure || arm_pairs(experiment->arms, arm) < 2) {
        printf("  %-9s%s\n", name, arm->failure ? arm->failure : "too few runs to tell");
        return;
    }
    printf("  %-9s%s, %s%s\n", name, duration_text(arm_spread(arm, WALL).median),
           speedup_text(arm_speedup(experiment->arms, arm, WALL)),
           results_differ(experiment->results, index) ? styled(RED, "; its results differ") : "");
}

static void print_levels(const struct experiment *experiment)
{
    printf("\n%s (gpufast batch runs at fast, and gpufast shell at max; here after a pause)\n",
           styled(BOLD, "Each level"));
    print_level("default", experiment, 1);
    for (int i = 1; i < experiment->levels->arm_count; i++)
        print_level(experiment->levels->arms[i].name, experiment->levels, i);
}

void present_experiment(const struct experiment *experiment)
{
    const struct arm *stock = experiment->arms;
    if (!stock->runs)
        return;
    printf("%s\non %s\n", styled(BOLD, shell_line(experiment->plan.command)),
           node_summary(experiment->node));
    for (int i = 0; i < experiment->arm_count; i++)
        if (experiment->arms[i].runs)
            print_arm(&experiment->arms[i]);
    print_breakdown(experiment);
    if (!experiment->arms[1].runs)
        return;
    printf("\n%s\n", styled(BOLD, "Results"));
    present_results(experiment);
    printf("\n%s\n", styled(BOLD, "Against stock"));
    for (int i = 1; i < experiment->arm_count; i++)
        if (arm_pairs(stock, &experiment->arms[i]) >= 2)
            print_comparison(stock, &experiment->arms[i]);
        else
            printf("  %s: too few runs to tell\n", experiment->arms[i].name);
    if (experiment->levels)
        print_levels(experiment);
}
