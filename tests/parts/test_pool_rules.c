/* The pool's rules, one at a time. */
#include "pool_steps.h"

TEST(a_program_that_has_run_once_counts_as_repeated_at_its_next_launch)
{
    pool_program_ran(&pool, 2);
    ck_assert_int_eq(launch(1, TAKES_ONLY_PARKED), CAUSE_NOT_REPEATED);
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 0);
    launch(2, TAKES_ONLY_PARKED);
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 1);
}

TEST(among_many_programs_none_gets_a_template)
{
    for (int round = 0; round < 2; round++)
        for (uint64_t program = 1; program <= 4; program++) {
            ck_assert_int_eq(launch(program, AWAITS_FORK),
                             round ? CAUSE_TOO_MANY_PROGRAMS : CAUSE_NOT_REPEATED);
            ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 0);
        }
}

TABLE_TEST(a_launch_waits_for_a_standby_only_if_it_has_no_work_to_overlap, 2)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    ck_assert_int_eq(launch(1, _i ? AWAITS_STARTING : TAKES_ONLY_PARKED),
                     _i ? CAUSE_NONE : CAUSE_NOT_READY);
    park();
    ck_assert_int_eq(counts[ACTION_OFFER], _i);
    ck_assert_int_eq(counts[ACTION_WAIT], _i);
}

TEST(what_is_held_is_summed_for_each_program_and_card)
{
    repeat(1, TAKES_ONLY_PARKED, 100);
    ck_assert_int_eq(pool_card_bytes(&pool, 1), 0);
    pool_standby_measured(&pool, park(), 300 * MIB);
    repeat(2, TAKES_ONLY_PARKED, 50);
    struct holdings one = pool_usage(&pool, 1);
    ck_assert(one.standbys == 1 && one.host_bytes == 110 * MIB && one.card_bytes == 300 * MIB);
    ck_assert_int_eq(pool_usage(&pool, 0).host_bytes, 160 * MIB);
    ck_assert_int_eq(pool_card_bytes(&pool, pool_cards_named(&pool, 7)), 300 * MIB);
    ck_assert_int_eq(pool_card_bytes(&pool, pool_cards_named(&pool, 8)), 0);
}

TABLE_TEST(only_a_python_standby_copies_its_templates_pages_and_within_half_of_the_budget, 3)
{
    int64_t template_mib = _i == 1 ? 251 : 250;
    _i == 2 ? repeat(1, AWAITS_FORK, template_mib) : first_template(1, template_mib);
    park();
    ck_assert_int_eq(last[ACTION_PROCEED].permission.copies_pages, !_i);
    ck_assert_int_eq(pool_host_bytes(&pool), (template_mib * (_i ? 1 : 2) + 10) * MIB);
    ck_assert_int_eq(pool_usage(&pool, 1).host_bytes, pool_host_bytes(&pool));
}

TABLE_TEST(a_replacement_starts_into_the_job_and_after_a_pause_at_its_end, 2)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    int standby = park();
    after(_i ? 1000 : 1);
    ck_assert_int_eq(launch(1, TAKES_ONLY_PARKED), CAUSE_SERVED);
    pool_standby_started(&pool, standby);
    after(19);
    ck_assert_int_eq(counts[ACTION_FORK], 0);
    after(1);
    ck_assert_int_eq(counts[ACTION_FORK], !_i);
    pool_standby_gone(&pool, standby, CAUSE_NONE);
    after(0);
    ck_assert_int_eq(counts[ACTION_FORK], 1);
}

TEST(each_death_doubles_the_pause_and_the_third_ends_the_standbys)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    for (int death = 1; death <= 2; death++) {
        pool_standby_gone(&pool, last[ACTION_FORK].standby, CAUSE_NONE);
        after(20LL * death - 1);
        ck_assert_int_eq(counts[ACTION_FORK], death);
        after(1);
        ck_assert_int_eq(counts[ACTION_FORK], death + 1);
    }
    pool_standby_gone(&pool, last[ACTION_FORK].standby, CAUSE_NONE);
    after(0);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
    pool_template_gone(&pool, 0, CAUSE_HOST_FULL);
    after(100000);
    ck_assert_int_eq(launch(1, TAKES_ONLY_PARKED), CAUSE_STANDBYS_FAIL);
}

TEST(a_template_that_gives_a_cause_is_tried_again_ten_seconds_later)
{
    pool_template_gone(&pool, first_template(1, 1), CAUSE_PYTHON_UNFIT);
    after(9999);
    ck_assert_int_eq(ask(script(1, 0)), CAUSE_PYTHON_UNFIT);
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 0);
    after(1);
    ask(script(1, 0));
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 1);
}

static const struct {
    enum cause cause;
    int refusals;
} REFUSALS[] = {{CAUSE_STALE, 1}, {CAUSE_DIFFERS, 2}};

TABLE_TEST(a_template_whose_standbys_refuse_is_replaced, ROWS(REFUSALS))
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    int standby = park();
    for (int refusal = 1; refusal <= REFUSALS[_i].refusals; refusal++) {
        ck_assert_int_eq(launch(1, TAKES_ONLY_PARKED), CAUSE_SERVED);
        pool_standby_parked(&pool, standby, &(struct parking){.refusal.cause = REFUSALS[_i].cause});
        after(0);
        ck_assert_int_eq(counts[ACTION_END_TEMPLATE], refusal == REFUSALS[_i].refusals);
    }
}

TEST(idle_standbys_end_first_and_their_template_later)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    park();
    after(30000);
    ck_assert_int_eq(counts[ACTION_END_STANDBY], 0);
    after(1);
    ck_assert(counts[ACTION_END_STANDBY] == 1 && pool_is_releasing(&pool, 1) &&
              !pool_is_releasing(&pool, 2));
    after(269999);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 0);
    after(1);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
}

TEST(a_standby_that_is_stuck_ends_with_its_template)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    after(20000);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 0);
    after(1);
    ck_assert(counts[ACTION_END_TEMPLATE] == 1 && counts[ACTION_END_STANDBY] == 1);
}

TEST(the_oldest_template_gives_way_when_the_host_is_full)
{
    int first = first_template(1, 600);
    first_template(2, 600);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
    ck_assert_int_eq(last[ACTION_END_TEMPLATE].series, first);
}

TEST(a_full_card_goes_to_the_program_that_ran_last)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    int oldest = park();
    for (uint64_t program = 2; program <= 3; program++) {
        pool.series[program - 2].used = 9; /* so that one repeat is enough */
        repeat(program, TAKES_ONLY_PARKED, 1);
        park();
        ck_assert_int_eq(counts[ACTION_END_STANDBY], program == 3);
    }
    ck_assert_int_eq(last[ACTION_END_STANDBY].standby, oldest);
}

TEST(none_starts_on_a_card_that_a_program_needs)
{
    repeat(1, AWAITS_FORK, 1);
    int standby = park();
    pool_yield(&pool, 1);
    pool_standby_gone(&pool, standby, CAUSE_NONE);
    ck_assert_int_eq(launch(1, AWAITS_FORK), CAUSE_GAVE_WAY);
    ck_assert_int_eq(counts[ACTION_FORK], 0);
    pool_yield(&pool, 0);
    after(0);
    ck_assert_int_eq(counts[ACTION_FORK], 1);
}

TABLE_TEST(a_launch_that_comes_early_does_not_wait_out_a_long_delay, 2)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    int standby = park();
    after(1000);
    launch(1, TAKES_ONLY_PARKED);
    pool_standby_started(&pool, standby);
    after(1599 + _i); /* of the 2000 ms after a pause */
    launch(1, TAKES_ONLY_PARKED);
    ck_assert_int_eq(counts[ACTION_FORK], !_i);
}

TEST(a_standby_that_proves_too_large_for_the_host_goes_before_its_template)
{
    repeat(1, TAKES_ONLY_PARKED, 995);
    park();
    ck_assert(counts[ACTION_END_STANDBY] == 1 && counts[ACTION_END_TEMPLATE] == 0);
    launch(1, TAKES_ONLY_PARKED);
    ck_assert(counts[ACTION_FORK] == 0 && counts[ACTION_END_TEMPLATE] == 0);
}

TEST(a_miss_names_what_differs_from_the_programs_latest_launch)
{
    struct request launches[] = {
        {1, .digests = {0}}, {1, .digests = {1}}, {1, .digests = {0}}, {1, .digests = {0, 0, 1}}};
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        pool_launch_asks(&pool, 0, &launches[i]);
        after(0);
    }
    ck_assert_int_eq(last[ACTION_MISS].cause, CAUSE_DIFFERS);
    ck_assert_str_eq(last[ACTION_MISS].detail, equal_attribute_name(2));
}

TEST(a_program_whose_templates_keep_dying_gets_no_more)
{
    launch(1, TAKES_ONLY_PARKED);
    for (int death = 0; death < 3; death++) {
        launch(1, TAKES_ONLY_PARKED);
        ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 1);
        pool_template_gone(&pool, last[ACTION_MISS_AND_FORK].series, CAUSE_NONE);
        after(1000);
    }
    ck_assert_int_eq(launch(1, TAKES_ONLY_PARKED), CAUSE_STANDBYS_FAIL);
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], 0);
}
