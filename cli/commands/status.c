/* gpufast status */
#include "cli/batch/tally.h"
#include "cli/commands/commands.h"
#include "cli/util/cli.h"
#include "cli/util/text.h"
#include "common/batch/batch.h"
#include "common/batch/protocol.h"

#include <fcntl.h>
#include <getopt.h>
#include <unistd.h>

enum { OUTPUT_FORMAT = 1, STATUS_NO_BATCH = 3, TIMEOUT_MS = 30000 };

static const struct choice CHOICES[] = {
    {'J', "json", NULL, "print JSON"},
    {'R', "release", NULL, "first end all standbys and templates, and so give their memory back"},
    {0},
};

const struct usage USAGE_OF_STATUS = {
    .synopsis = "status [options]",
    .description =
        "Inside gpufast batch or gpufast shell: each program's runs, how many a standby served,\n"
        "why the others were not, and the memory that is held now. Elsewhere the status is 3.",
    .choices = {CHOICES},
};

/* Below the level max there is no server, and nothing is held. */
static struct holdings ask_server(enum message_kind kind, uint64_t program)
{
    char path[BATCH_PATH_SIZE];
    struct message message = {kind, .program = program};
    if (access(batch_path(BATCH_SOCKET, path) ? path : "", F_OK) != 0)
        return (struct holdings){0};
    if (!batch_request(&message, TIMEOUT_MS))
        quit(STATUS_FAULT, "%s", cause_text(CAUSE_NO_SERVER));
    return message.holdings;
}

static json_t *tally_json(const struct program_tally *tally)
{
    struct holdings held = ask_server(MESSAGE_USAGE, tally->program);
    json_t *misses = json_array();
    for (const struct miss *miss = tally->misses; miss < tally->misses + tally->miss_count;
         miss++) {
        const char *cure = cause_cure(miss->cause);
        json_array_append_new(
            misses, json_pack("{ss sI ss so so}", "cause", cause_name(miss->cause), "count",
                              (json_int_t)miss->count, "text", cause_text(miss->cause), "detail",
                              json_text(miss->detail), "cure", json_text(*cure ? cure : NULL)));
    }
    return json_pack("{sI sI sf sf so so s{si sI sI}}", "runs", (json_int_t)tally->runs, "served",
                     (json_int_t)tally->served, "saved_seconds", tally->seconds_saved,
                     "import_seconds", tally->import_seconds, "last_imports",
                     json_text(tally->last_imports), "misses", misses, "held", "standbys",
                     held.standbys, "card_bytes", (json_int_t)held.card_bytes, "host_bytes",
                     (json_int_t)held.host_bytes);
}

static bool is_importing(void)
{
    return ask_server(MESSAGE_USAGE, 0).is_importing;
}

static void print_json(const struct tallies *all)
{
    json_t *programs = json_array();
    for (size_t i = 0; i < all->count; i++) {
        json_t *program = json_pack("{so}", "name", json_text(all->programs[i].name));
        json_object_update_new(program, tally_json(&all->programs[i]));
        json_array_append_new(programs, program);
    }
    json_t *status = json_pack("{si sb}", "format", OUTPUT_FORMAT, "importing", is_importing());
    json_object_update_new(status, tally_json(&all->total));
    json_object_set_new(status, "programs", programs);
    json_dumpf(status, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    putchar('\n');
}

static void print_row(const struct program_tally *tally, const char *name)
{
    struct holdings held = ask_server(MESSAGE_USAGE, tally->program);
    printf("%6ld %7ld %10s %9d %9lld %9lld  %s\n", tally->runs, tally->served,
           duration_text(tally->seconds_saved), held.standbys, (long long)held.card_bytes >> 20,
           (long long)held.host_bytes >> 20, terminal_text(name));
}

static void print_text(const struct tallies *all)
{
    puts(styled(BOLD, "  runs  served      saved  standbys  card MiB  host MiB  program"));
    for (size_t i = 0; i < all->count; i++)
        print_row(&all->programs[i], all->programs[i].name);
    print_row(&all->total, "(in all)");
    for (const struct program_tally *tally = all->programs; tally < all->programs + all->count;
         tally++) {
        if (commonest_miss(tally))
            printf("\n%s\n", styled(BOLD, text_of("Not served: %s", terminal_text(tally->name))));
        for (const struct miss *miss = tally->misses; miss < tally->misses + tally->miss_count;
             miss++) {
            printf("%6ld  %s (%s)\n", miss->count, terminal_text(miss_text(miss)),
                   cause_name(miss->cause));
            if (*cause_cure(miss->cause))
                printf("        try: %s\n", cause_cure(miss->cause));
        }
        if (tally->last_imports)
            printf("\n%s\n        all runs spent %s on them\n        the last had %s\n",
                   styled(BOLD, text_of("Imports: %s", terminal_text(tally->name))),
                   duration_text(tally->import_seconds), terminal_text(tally->last_imports));
    }
    if (is_importing())
        puts("\nA template is importing now.");
    if (all->total.runs && !all->total.served && !commonest_miss(&all->total))
        puts("\nStandbys need gpufast batch --level max, or gpufast shell.");
}

int command_status(int argc, char **argv)
{
    bool as_json = false;
    bool releases = false;
    for (int key = 0; (key = options_next(&USAGE_OF_STATUS, argc, argv)) != -1;)
        *(key == 'J' ? &as_json : &releases) = true;
    if (optind < argc)
        quit(STATUS_USAGE, "status takes no arguments, but got '%s'", argv[optind]);
    char path[BATCH_PATH_SIZE];
    int file = batch_path(BATCH_TALLY, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        quit(STATUS_NO_BATCH, "this is not inside gpufast batch or gpufast shell");
    if (releases)
        ask_server(MESSAGE_RELEASE, 0);
    struct tallies all = tallies_read(file);
    (as_json ? print_json : print_text)(&all);
    return 0;
}
