/* gpufast report */
#include "cli/commands/commands.h"
#include "cli/report/compact.h"
#include "cli/report/record.h"
#include "cli/report/totals.h"
#include "cli/util/cli.h"
#include "cli/util/text.h"
#include "common/settings/settings.h"

#include <getopt.h>
#include <stdlib.h>
#include <strings.h>

enum { OUTPUT_FORMAT = 1 };

static const struct choice CHOICES[] = {
    {'B', "by", "program|user|job|host|day", "the table's rows (default: program)"},
    {'S', "since", "WHEN", "a date such as 2026-12-01 or '2026-12-01 08:00', or an age such as 7d"},
    {'J', "json", NULL, "print JSON"},
    {'C', "csv", NULL, "print the table as CSV"},
    {'K', "compact", NULL, "only merge earlier days' one-line files into a file for each day"},
    {0},
};

const struct usage REPORT_USAGE = {
    .synopsis = "report [options] FOLDER...",
    .description =
        "Sums up the records that GPUFAST_REPORT has left in the folders: how much was saved,\n"
        "which programs gained little, and what to change for them.",
    .choices = {CHOICES},
};

static struct {
    const char *by;
    int64_t since;
    struct group total;
    struct groups programs;
    struct groups others; /* by another key */
} sums = {.by = "program"};

static const char *checked_key(const char *key)
{
    static const char *const KEYS[] = {"program", "user", "job", "host", "day"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (strcasecmp(key, KEYS[i]) == 0)
            return KEYS[i];
    quit(STATUS_USAGE, "--by takes program, user, job, host or day, not '%s'", key);
}

/* Dates are in local time, unless they end with Z. */
static int64_t parse_since(const char *text)
{
    static const char *const FORMS[] = {"%Y-%m-%d %T", "%Y-%m-%dT%T", "%Y-%m-%d %R",
                                        "%Y-%m-%dT%R", "%Y-%m-%d",    "%Y/%m/%d"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        struct tm parts = {.tm_isdst = -1};
        const char *rest = strptime(text, FORMS[i], &parts);
        if (!rest || (*rest && strcmp(rest, "Z") != 0))
            continue;
        int day = parts.tm_mday;
        time_t time = *rest ? timegm(&parts) : mktime(&parts);
        if (parts.tm_mday == day) /* not 30 February */
            return time;
    }
    int64_t age_ms = 0;
    if (!duration_parse(text, &age_ms))
        quit(STATUS_USAGE,
             "--since takes a date such as 2026-12-01, or " DURATION_FORMS ", not '%s'", text);
    return time(NULL) - age_ms / 1000;
}

static void add_record(const struct record *record)
{
    if (record->time < sums.since)
        return;
    group_add(&sums.total, record);
    group_add(group_named(&sums.programs, record->program), record);
    if (*sums.by != 'p')
        group_add(group_named(&sums.others, *sums.by == 'u'   ? record->user
                                            : *sums.by == 'j' ? record->job
                                            : *sums.by == 'h' ? record->host
                                                              : day_of(record->time)),
                  record);
}

static json_t *group_json(const struct group *group)
{
    return json_pack("{sI sI sf sf sf}", "processes", (json_int_t)group->processes,
                     "without_estimate", (json_int_t)group->without_estimate, "run_seconds",
                     group->run, "saved_measured_seconds", group->measured,
                     "saved_estimated_seconds", group->estimated);
}

static void print_json(const struct groups *rows, struct skipped skipped)
{
    json_t *table = json_array();
    for (size_t i = 0; i < rows->count; i++) {
        json_t *row = group_json(rows->each[i]);
        json_object_set_new(row, "name", json_text(rows->each[i]->name));
        json_array_append_new(table, row);
    }
    json_t *advice = json_array();
    for (size_t i = 0; i < sums.programs.count; i++) {
        struct advice causes[COST_COUNT];
        for (size_t j = 0, count = group_causes(sums.programs.each[i], causes); j < count; j++)
            json_array_append_new(
                advice,
                json_pack("{so so ss so}", "program", json_text(sums.programs.each[i]->name),
                          "cause", json_text(causes[j].what), "try", causes[j].cure, "cause_name",
                          json_text(causes[j].cause ? cause_name(causes[j].cause) : NULL)));
    }
    json_dumpf(json_pack("{si ss so so so s{sI sI sI}}", "format", OUTPUT_FORMAT, "by", sums.by,
                         "total", group_json(&sums.total), "rows", table, "gained_little", advice,
                         "skipped", "damaged", (json_int_t)skipped.damaged, "newer",
                         (json_int_t)skipped.newer, "unreadable", (json_int_t)skipped.unreadable),
               stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    putchar('\n');
}

static void print_csv(const struct groups *rows)
{
    printf("%s,processes,without_estimate,run_seconds,saved_measured_seconds,saved_estimated_"
           "seconds,cause,try,format\n",
           sums.by);
    for (size_t i = 0; i < rows->count; i++) {
        const struct group *row = rows->each[i];
        struct advice causes[COST_COUNT] = {{CAUSE_NONE, "", ""}};
        group_causes(row, causes);
        printf("%s,%ld,%ld,%.6f,%.6f,%.6f,%s,%s,%d\n", csv_text(row->name), row->processes,
               row->without_estimate, row->run, row->measured, row->estimated,
               csv_text(causes[0].what), csv_text(causes[0].cure), OUTPUT_FORMAT);
    }
}

static const char *long_time(double seconds)
{
    return seconds >= 7200  ? text_of("%.1f h", seconds / 3600)
           : seconds >= 120 ? text_of("%.1f min", seconds / 60)
                            : duration_text(seconds);
}

static void print_text(const struct groups *rows)
{
    printf("%ld GPU process%s ran for %s. gpufast saved about %s:\n  %s measured, as start-up work "
           "that ran beside the programs' own\n"
           "  %s estimated, for work that was avoided or left to another process\n",
           sums.total.processes, sums.total.processes == 1 ? "" : "es", long_time(sums.total.run),
           long_time(sums.total.measured + sums.total.estimated), long_time(sums.total.measured),
           long_time(sums.total.estimated));
    if (sums.total.without_estimate)
        printf("  %ld records are from release 0.1.0, and have no estimate\n",
               sums.total.without_estimate);
    printf("\n%s\n", styled(BOLD, text_of("%10s %12s %12s %12s  %s", "processes", "ran for",
                                          "measured", "estimated", sums.by)));
    for (size_t i = 0; i < rows->count; i++) {
        const struct group *row = rows->each[i];
        printf("%10ld %12s %12s %12s  %s\n", row->processes, long_time(row->run),
               long_time(row->measured), long_time(row->estimated), terminal_text(row->name));
    }
    bool first = true;
    for (size_t i = 0; i < sums.programs.count; i++) {
        struct advice causes[COST_COUNT];
        size_t count = group_causes(sums.programs.each[i], causes);
        if (count)
            printf("%s  %s\n", first ? text_of("\n%s\n", styled(BOLD, "Gained little")) : "",
                   terminal_text(sums.programs.each[i]->name));
        first = first && !count;
        for (size_t j = 0; j < count; j++)
            printf("    %s\n      %s\n", terminal_text(causes[j].what),
                   strcmp(causes[j].cure, "none") == 0 ? "no setting changes that"
                                                       : text_of("try: %s", causes[j].cure));
    }
}

int command_report(int argc, char **argv)
{
    int form = 0;
    struct list folders = {0};
    while (optind < argc) {
        int key = options_next(&REPORT_USAGE, argc, argv);
        if (key == 'B')
            sums.by = checked_key(optarg);
        else if (key == 'S')
            sums.since = parse_since(optarg);
        else if (key != -1 && form && form != key)
            quit(STATUS_USAGE, "--json, --csv and --compact exclude each other");
        else if (key != -1)
            form = key;
        else if (optind < argc)
            list_add(&folders, argv[optind++]);
    }
    if (!folders.count)
        quit(STATUS_USAGE, "no folder given; see gpufast report --help");
    if (form == 'K')
        return records_compact(folders.items);
    struct skipped skipped = records_read(folders.items, add_record);
    groups_sort(&sums.programs, false);
    groups_sort(&sums.others, *sums.by == 'd');
    const struct groups *rows = *sums.by == 'p' ? &sums.programs : &sums.others;
    if (form == 'J')
        print_json(rows, skipped);
    else if (form == 'C')
        print_csv(rows);
    else if (sums.total.processes)
        print_text(rows);
    else
        puts("No record was found. A GPU process leaves one where GPUFAST_REPORT says.");
    if (skipped.damaged || skipped.newer || skipped.unreadable)
        warning("skipped: damaged lines %ld, lines of a newer format %ld, unreadable files or "
                "folders %ld",
                skipped.damaged, skipped.newer, skipped.unreadable);
    return skipped.unreadable && !sums.total.processes ? STATUS_FAULT : 0;
}
