/* What runs teach a profile, and what a profile chooses. */
#include "support.h"

#include "common/policy/level_policy.h"

TEST(a_run_widens_it_and_replaces_what_is_of_the_last_run)
{
    struct profile known = {
        .cards = 1, .streams = 3, .visible_cards = 4, .under_mps = 1, .partitioned = 1};
    struct profile wider =
        profile_widen(known, (struct profile){.cards = 2, .streams = 2, .visible_cards = 2});
    ck_assert(wider.cards == 3 && wider.cards_vary && wider.streams == 3);
    ck_assert(wider.visible_cards == 2 && !wider.under_mps && !wider.partitioned);
    wider = profile_widen(known, (struct profile){0});
    ck_assert(memcmp(&wider, &known, sizeof known) == 0);
    ck_assert(!profile_widen(known, (struct profile){.cards = 3, .several_cards = 1}).cards_vary);
}

TEST(sixteen_alike_runs_narrow_only_what_costs_time)
{
    struct profile run = {.cards = 1, .default_streams = 1};
    struct profile known = {.cards = 1, .default_streams = 1, .long_runs = 1, .streams_created = 5};
    for (int count = 1; count <= 16; count++) {
        known = profile_count_run(known, run);
        ck_assert_int_eq(known.long_runs, count < 16);
    }
    ck_assert_int_eq(known.streams_created, 5);
    ck_assert_int_eq(profile_count_run(known, (struct profile){0}).runs_until_next_early_start, 8);
}

#define PLAIN .default_streams = 1, .visible_cards = 1, .works_first = 1

static const struct {
    struct profile profile;
    enum cause queues, cards, early;
} PLANS[] = {
    {{PLAIN, .cards = 1}, CAUSE_NONE, CAUSE_NONE, CAUSE_NONE},
    {{PLAIN, .streams_created = 5}, CAUSE_NONE, CAUSE_NO_PRIMARY_CONTEXT, CAUSE_NONE},
    {{PLAIN, .cards = 1, .streams_created = 6}, CAUSE_ALL_QUEUES_NEEDED, CAUSE_NONE, CAUSE_NONE},
    {{PLAIN, .cards = 3, .cards_vary = 1, .graphs = 1}, CAUSE_GRAPHS, CAUSE_CARDS_VARY, CAUSE_NONE},
    {{PLAIN, .cards = 1, .runs_until_next_early_start = 1, .long_runs = 1},
     CAUSE_LONG_RUN,
     CAUSE_CONTEXT_UNNEEDED,
     CAUSE_CONTEXT_UNNEEDED},
    {{PLAIN, .cards = 1, .under_mps = 1, .partitioned = 1},
     CAUSE_MPS_QUEUES,
     CAUSE_NONE,
     CAUSE_PARTITIONED},
    {{PLAIN, .cards = 1, .unseen_calls = 1},
     CAUSE_MAKES_UNSEEN_CALLS,
     CAUSE_NONE,
     CAUSE_MAKES_UNSEEN_CALLS},
    {{PLAIN, .cards = 1, .communicates = 1, .own_driver = 1},
     CAUSE_COMMUNICATES,
     CAUSE_NONE,
     CAUSE_OWN_DRIVER},
    {{PLAIN, .cards = 1, .writes_variables = WRITES_LAZY_LOADING},
     CAUSE_NONE,
     CAUSE_NONE,
     CAUSE_SETS_MODULE_LOADING},
};

TABLE_TEST(it_chooses_at_the_level_fast, ROWS(PLANS))
{
    struct start_plan plan = start_plan_for(
        &(struct start_facts){LEVEL_FAST, &PLANS[_i].profile, true, .cards.device_files = 1});
    ck_assert_int_eq(plan.why_no_queues, PLANS[_i].queues);
    ck_assert_int_eq(plan.why_no_cards, PLANS[_i].cards);
    ck_assert_int_eq(plan.why_no_early, PLANS[_i].early);
    ck_assert_int_eq(plan.why_no_standby, CAUSE_NEEDS_MAX);
}

TEST(nccl_that_is_only_loaded_forbids_a_limit_only_with_peers)
{
    struct profile profile = {PLAIN, .cards = 1, .could_communicate = 1};
    struct start_facts facts = {LEVEL_FAST, &profile, true, .cards.device_files = 1};
    ck_assert_int_eq(start_plan_for(&facts).why_no_queues, CAUSE_NONE);
    facts.may_have_peers = true;
    ck_assert_int_eq(start_plan_for(&facts).why_no_queues, CAUSE_COMMUNICATES);
}

TEST(a_rank_gets_the_profiles_card_only_if_it_sees_no_other)
{
    struct profile profile = {.cards = 1, .default_streams = 1};
    for (profile.visible_cards = 1; profile.visible_cards <= 2; profile.visible_cards++)
        ck_assert_int_eq(
            start_plan_for(&(struct start_facts){LEVEL_MAX, &profile, .has_rank = true}).cards,
            profile.visible_cards == 1);
}
