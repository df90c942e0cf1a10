/* --export-json and --export-markdown; docs/ab.md lists the fields. */
#include "cli/bench/present.h"
#include "cli/util/text.h"
#include "common/batch/batch.h"

#include <gpufast.h>

enum { EXPORT_FORMAT = 1 };

/* What steers the shim or the driver in this arm, and whatever else the arm itself sets. */
static struct list settings_of(const struct arm *arm)
{
    struct list settings = {0};
    for (char **entry = arm->environment; *entry; entry++) {
        bool own = false;
        for (size_t i = 0; i < arm->assignments.count; i++)
            own = own || arm->assignments.items[i] == *entry;
        if (own || starts_with(*entry, "CUDA_") ||
            (starts_with(*entry, "GPUFAST") && !starts_with(*entry, LAUNCHER_VARIABLE) &&
             !starts_with(*entry, BATCH_VARIABLE) && !starts_with(*entry, "GPUFAST_PROFILES=") &&
             strcmp(*entry, "GPUFAST_REPORT=") != 0))
            list_add(&settings, *entry);
    }
    return settings;
}

static const char *results_word(const struct experiment *experiment, int arm)
{
    return results_differ(experiment->results, arm)      ? "different"
           : results_all_comparable(experiment->results) ? "same"
                                                         : "not comparable";
}

static json_t *samples_json(const struct arm *arm, enum measure measure, bool whole)
{
    json_t *array = json_array();
    for (int i = 0; i < arm->runs; i++) {
        double value = arm->samples[measure][i];
        json_array_append_new(array, whole ? json_integer((json_int_t)value) : json_real(value));
    }
    return array;
}

static json_t *speedup_json(const struct arm *stock, const struct arm *arm, enum measure measure)
{
    if (arm == stock || arm_pairs(stock, arm) < 2)
        return json_null();
    struct speedup speedup = arm_speedup(stock, arm, measure);
    return json_pack("{sf sf sf sb}", "ratio", speedup.ratio, "low", speedup.low, "high",
                     speedup.high, "significant", speedup_is_significant(speedup));
}

static json_t *arm_json(const struct experiment *experiment, int index)
{
    const struct arm *arm = &experiment->arms[index];
    struct spread wall = arm_spread(arm, WALL);
    json_t *result = json_pack(
        "{so sf sf sf sf sf sf sf so so so}", "command",
        json_text(text_of("%s # %s", shell_line(experiment->plan.command), arm->name)), "mean",
        wall.mean, "stddev", wall.deviation, "median", wall.median, "user",
        arm_spread(arm, USER).mean, "system", arm_spread(arm, SYSTEM).mean, "min", wall.min, "max",
        wall.max, "times", samples_json(arm, WALL, false), "exit_codes",
        samples_json(arm, STATUS, true), "memory_usage_byte", samples_json(arm, PEAK_BYTES, true));

    json_t *settings = json_texts(settings_of(arm).items);
    json_t *phases = arm->observed ? json_object() : json_null();
    for (int phase = 0; arm->observed && phase < PHASE_COUNT; phase++)
        json_object_set_new(phases, PHASE_NAMES[phase].key, json_real(arm->phases[phase]));
    json_t *burst = arm->burst_runs ? json_pack("{si sf}", "runs", arm->burst_runs, "seconds",
                                                arm->burst_seconds)
                                    : json_null();
    json_object_update(
        result,
        json_pack("{so sb so so so so so sO? ss ss so}", "arm", json_text(arm->name), "shim",
                  !arm->stock, "settings", settings, "speedup",
                  speedup_json(experiment->arms, arm, WALL), "cpu_speedup",
                  speedup_json(experiment->arms, arm, CPU), "back_to_back", burst, "phases", phases,
                  "mechanisms",
                  arm->stock ? NULL : json_object_get(reports_last(arm->reports), "mechanisms"),
                  "comparison", results_word(experiment, index), "run",
                  arm->later_runs ? "later" : "first", "recorded_saving",
                  arm->observed && !arm->stock ? json_real(arm->recorded_saving) : json_null()));
    return result;
}

static json_t *levels_json(const struct experiment *experiment)
{
    const struct experiment *levels = experiment->levels;
    json_t *all = levels ? json_pack("{so}", "default", arm_json(experiment, 1)) : json_null();
    for (int i = 1; levels && i < levels->arm_count; i++)
        json_object_set_new(all, levels->arms[i].name,
                            levels->arms[i].runs ? arm_json(levels, i) : json_null());
    return all;
}

void export_json(FILE *file, const struct experiment *experiment)
{
    json_t *results = json_array();
    for (int i = 0; i < experiment->arm_count; i++)
        if (experiment->arms[i].runs)
            json_array_append_new(results, arm_json(experiment, i));
    json_dumpf(
        json_pack(
            "{si ss sb so so sI so so so}", "format", EXPORT_FORMAT, "gpufast", GPUFAST_VERSION,
            "complete", !experiment->failure && !children_interrupted(), "warning",
            json_text(experiment->caveat), "inherited", json_texts(experiment->inherited.items),
            "timings_set_aside", (json_int_t)results_timings_set_aside(experiment->results), "gpu",
            node_json(experiment->node), "results", results, "levels", levels_json(experiment)),
        file, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
    fputc('\n', file);
}

/* hyperfine's columns come first. */
void export_csv(FILE *file, const struct experiment *experiment)
{
    fputs("command,mean,stddev,median,user,system,min,max,arm,run,speedup,comparison,format\n",
          file);
    for (int i = 0; i < experiment->arm_count; i++) {
        const struct arm *arm = &experiment->arms[i];
        if (!arm->runs)
            continue;
        struct spread wall = arm_spread(arm, WALL);
        fprintf(file, "%s,%.7g,%.7g,%.7g,%.7g,%.7g,%.7g,%.7g,%s,%s,%s,%s,%d\n",
                csv_text(shell_line(experiment->plan.command)), wall.mean, wall.deviation,
                wall.median, arm_spread(arm, USER).mean, arm_spread(arm, SYSTEM).mean, wall.min,
                wall.max, csv_text(arm->name), arm->later_runs ? "later" : "first",
                i && arm_pairs(experiment->arms, arm) >= 2
                    ? text_of("%.4g", arm_speedup(experiment->arms, arm, WALL).ratio)
                    : "",
                results_word(experiment, i), EXPORT_FORMAT);
    }
}

static void put_row(FILE *file, const struct experiment *experiment, int index)
{
    const struct arm *stock = experiment->arms;
    const struct arm *arm = &experiment->arms[index];
    struct spread wall = arm_spread(arm, WALL);
    fprintf(file, "| %s | %s | %s ± %s | %s to %s | %s | %s | %.1f MiB | %s | %s | %s |\n",
            markdown_text(text_of("%s%s", arm->name, arm->later_runs ? " (later runs)" : "")),
            duration_text(wall.median), duration_text(wall.mean), duration_text(wall.deviation),
            duration_text(wall.min), duration_text(wall.max),
            arm->burst_runs ? duration_text(arm_pace(arm)) : "",
            duration_text(arm_spread(arm, CPU).mean), arm_spread(arm, PEAK_BYTES).max / (1 << 20),
            index && arm_pairs(stock, arm) >= 2 ? speedup_text(arm_speedup(stock, arm, WALL)) : "",
            index ? results_word(experiment, index) : "",
            markdown_text(shell_assignments(settings_of(arm).items)));
}

void export_markdown(FILE *file, const struct experiment *experiment)
{
    fprintf(file, "Command: %s\n\nOn %s, with gpufast " GPUFAST_VERSION "; %d runs an arm.\n\n",
            markdown_text(shell_line(experiment->plan.command)),
            markdown_text(node_summary(experiment->node)), experiment->arms[0].runs);
    fputs("| Arm | Median | Mean | Range | Back to back | CPU | Peak RSS | Against stock | Results "
          "| Settings |\n|---|--:|--:|--:|--:|--:|--:|---|---|---|\n",
          file);
    for (int i = 0; i < experiment->arm_count; i++)
        if (experiment->arms[i].runs)
            put_row(file, experiment, i);
    if (experiment->caveat)
        fprintf(file, "\nWarning: %s.\n", markdown_text(experiment->caveat));
}
