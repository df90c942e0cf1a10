#include "cli/tune/observation.h"

#include "cli/bench/reports.h"
#include "cli/util/text.h"
#include "common/policy/level_policy.h"
#include "common/report_format.h"

#include <math.h>
#include <stdio.h>

static card_set cards_in(const json_t *report)
{
    card_set cards = 0;
    const json_t *list = json_object_get(report, "cards");
    for (size_t i = 0; i < json_array_size(list); i++)
        cards |=
            card_bit((int)json_integer_value(json_object_get(json_array_get(list, i), "card")));
    return cards;
}

static void add_once(struct list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], name) == 0)
            return;
    list_add(list, name);
}

static bool flag(const json_t *object, const char *group, const char *key)
{
    return json_is_true(json_object_get(json_object_get(object, group), key));
}

struct observation observation_of(const json_t *reports)
{
    struct observation seen = {.deferred = true};
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        const char *program = json_string_value(json_object_get(report, "program"));
        add_once(&seen.programs, program ? program : "*");
        seen.processes++;
        seen.needs.cards_vary |=
            seen.needs.cards && cards_in(report) && cards_in(report) != seen.needs.cards;
        seen.needs = profile_widen(
            seen.needs,
            (struct profile){
                .cards = cards_in(report),
                .streams = (uint64_t)report_number(report, "usage", "streams"),
                .streams_created = (uint64_t)report_number(report, "usage", "streams_created"),
                .copy_streams = (uint64_t)report_number(report, "usage", "copy_streams"),
                .default_streams = (uint64_t)report_number(report, "usage", "default_streams"),
                .waits_on_memory = flag(report, "usage", "waits_on_memory"),
                .communicates = flag(report, "usage", "communicates"),
                .unseen_calls = flag(report, "usage", "unseen_calls"),
                .enters_namespaces = flag(report, "usage", "enters_namespaces"),
                .own_driver = flag(report, "usage", "own_driver"),
                .writes_variables =
                    flag(report, "usage", "writes_variables_first") ? WRITES_ANY : 0,
                .graphs = flag(report, "usage", "graphs"),
                .forks_first = flag(report, "usage", "forks_first"),
                .changes_variables = flag(report, "usage", "changes_variables_first"),
                .closes_descriptors = flag(report, "usage", "closes_descriptors"),
                .own_contexts = flag(report, "usage", "own_contexts"),
            });
        seen.seconds_first = fmax(seen.seconds_first,
                                  (double)report_number(report, "phases_us", "before_cuda") / 1e6);
        seen.eager_loading |= flag(report, "usage", "eager_loading");
        seen.deferred &= flag(json_object_get(report, "mechanisms"), "defer", "applied");
    }
    seen.needs.works_first = seen.seconds_first * 1000 >= WORK_FIRST_MS;
    seen.needs.cards = seen.needs.own_contexts ? 0 : seen.needs.cards; /* the primary ones */
    return seen;
}

void observation_print(const struct observation *seen)
{
    printf("  %d GPU process%s (%s), on card%s %s\n", seen->processes,
           seen->processes == 1 ? "" : "es", shell_line(seen->programs.items),
           __builtin_popcountll(seen->needs.cards) == 1 ? "" : "s",
           seen->needs.cards ? cards_text(seen->needs.cards) : "none");
    printf("  work on %d%s stream%s%s\n", (int)seen->needs.streams,
           seen->needs.streams == MAX_COUNTED_STREAMS ? " or more" : "",
           seen->needs.streams == 1 ? "" : "s", seen->needs.graphs ? ", and graphs" : "");
    printf("  %s%s before the first CUDA call%s%s\n", seen->processes > 1 ? "up to " : "",
           duration_text(seen->seconds_first), seen->needs.forks_first ? ", with a fork" : "",
           seen->needs.changes_variables ? ", with a change of CUDA variables" : "");
}
