#include "cli/tune/observation.h"

#include "cli/bench/reports.h"
#include "cli/util/text.h"
#include "common/report_format.h"

#include <math.h>
#include <stdio.h>

const char *cards_text(card_set cards)
{
    const char *text = "";
    for (int card = 0; card < MAX_CARDS; card++)
        if (cards & card_bit(card))
            text = text_of("%s%s%d", text, *text ? "," : "", card);
    return text;
}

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
    struct observation seen = {.same_cards = true, .seconds_first = INFINITY, .deferred = true};
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        const char *program = json_string_value(json_object_get(report, "program"));
        add_once(&seen.programs, program ? program : "*");
        seen.same_cards &= !seen.processes++ || seen.cards == cards_in(report);
        seen.cards |= cards_in(report);
        int streams = (int)report_number(report, "usage", "streams");
        seen.streams = streams > seen.streams ? streams : seen.streams;
        seen.seconds_first = fmin(seen.seconds_first,
                                  (double)report_number(report, "phases_us", "before_cuda") / 1e6);
        seen.graphs |= flag(report, "usage", "graphs");
        seen.forks_first |= flag(report, "usage", "forks_first");
        seen.changes_variables_first |= flag(report, "usage", "changes_variables_first");
        seen.eager_loading |= flag(report, "usage", "eager_loading");
        seen.deferred &= flag(json_object_get(report, "mechanisms"), "defer", "applied");
    }
    return seen;
}

void observation_print(const struct observation *seen)
{
    printf("  %d GPU process%s (%s), on card%s %s\n", seen->processes,
           seen->processes == 1 ? "" : "es", shell_line(seen->programs.items),
           __builtin_popcountll(seen->cards) == 1 ? "" : "s",
           seen->cards ? cards_text(seen->cards) : "none");
    printf("  work on %d%s stream%s%s\n", seen->streams,
           seen->streams == MAX_COUNTED_STREAMS ? " or more" : "", seen->streams == 1 ? "" : "s",
           seen->graphs ? ", and graphs" : "");
    printf("  %s before the first CUDA call%s%s\n", duration_text(seen->seconds_first),
           seen->forks_first ? ", with a fork" : "",
           seen->changes_variables_first ? ", with a change of CUDA variables" : "");
}
