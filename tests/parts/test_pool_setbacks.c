/* What the pool does when something is full, late or has failed. */
#include "pool_steps.h"

static void fill_with_templates(int count, enum template_state state)
{
    for (int index = 0; index < count; index++)
        pool.series[index] = (struct series){{.program = 1000 + (uint64_t)index},
                                             .exists = true,
                                             .seen_at = pool.now,
                                             .seen_turn = ++pool.turn,
                                             .template_state = state};
}

TEST(a_launch_is_answered_even_if_every_series_is_in_use)
{
    for (int index = 0; index < MAX_SERIES; index++) { /* each has a run that goes on */
        pool.series[index] = (struct series){.exists = true, .request.program = 100};
        pool.standbys[index] = (struct standby){STANDBY_RUNNING, .series = index};
    }
    ck_assert_int_eq(launch(1, AWAITS_FORK), CAUSE_TOO_MANY_PROGRAMS);
}

TABLE_TEST(the_oldest_template_ends_before_the_places_run_out, 2)
{
    fill_with_templates(MAX_TEMPLATES - 9 + _i, TEMPLATE_READY);
    repeat(1, TAKES_ONLY_PARKED, 1);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], _i);
    ck_assert_int_eq(last[ACTION_END_TEMPLATE].series, 0);
}

TEST(no_template_starts_while_all_places_are_taken)
{
    fill_with_templates(MAX_TEMPLATES, TEMPLATE_ENDING);
    launch(1, TAKES_ONLY_PARKED);
    ck_assert_int_eq(launch(1, TAKES_ONLY_PARKED), CAUSE_TOO_MANY_PROGRAMS);
}

TEST(a_template_that_is_too_large_for_the_host_ends)
{
    repeat(1, TAKES_ONLY_PARKED, 1001);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
}

TEST(an_ending_templates_standbys_no_longer_count_against_the_host)
{
    int series = repeat(1, TAKES_ONLY_PARKED, 100);
    park();
    end_template(&pool, series, CAUSE_HOST_FULL);
    ck_assert_int_eq(pool_host_bytes(&pool), 0);
}

TEST(the_standbys_of_a_template_that_has_died_end)
{
    int series = repeat(1, TAKES_ONLY_PARKED, 1);
    park();
    pool_template_gone(&pool, series, CAUSE_NONE);
    after(0);
    ck_assert_int_eq(counts[ACTION_END_STANDBY], 1);
}

TEST(a_launch_waits_twenty_seconds_for_a_template_which_then_ends)
{
    launch(1, AWAITS_FORK);
    launch(1, AWAITS_FORK);
    ck_assert_int_eq(launch(1, AWAITS_FORK), CAUSE_NONE);
    ck_assert_int_eq(counts[ACTION_WAIT], 1);
    after(19999);
    ck_assert(counts[ACTION_WAIT] == 1 && counts[ACTION_MISS] == 0);
    after(1);
    ck_assert(counts[ACTION_MISS] == 1 && counts[ACTION_END_TEMPLATE] == 0);
    after(1);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
}

static const struct {
    enum cause cause;
    int pause_ms;
} PAUSES[] = {{CAUSE_OUTDATED, 0}, {CAUSE_CARD_FULL, 100}, {CAUSE_NO_DRIVER, 10000}};

TABLE_TEST(a_standbys_cause_chooses_the_pause_before_the_next, ROWS(PAUSES))
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    pool_standby_gone(&pool, park(), PAUSES[_i].cause);
    after(PAUSES[_i].pause_ms / 2);
    ck_assert_int_eq(counts[ACTION_FORK], PAUSES[_i].pause_ms ? 1 : 2);
    after(PAUSES[_i].pause_ms / 2);
    ck_assert_int_eq(counts[ACTION_FORK], 2);
}

TABLE_TEST(a_python_script_is_served_in_a_pause_only_if_a_full_card_is_the_cause, 2)
{
    first_template(1, 1);
    pool_standby_gone(&pool, park(), _i ? CAUSE_CARD_FULL : CAUSE_NO_DRIVER);
    ck_assert_int_eq(ask(script(1, 0)), _i ? CAUSE_NONE : CAUSE_NO_DRIVER);
    ck_assert_int_eq(counts[ACTION_FORK], _i);
}

TEST(a_failed_takeover_replaces_the_template_at_once_but_not_a_third_time)
{
    int series = repeat(1, TAKES_ONLY_PARKED, 1);
    for (int failure = 1; failure <= 3; failure++) {
        pool_standby_gone(&pool, park(), CAUSE_TAKEOVER_FAILED);
        after(0);
        ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
        pool_template_gone(&pool, series, CAUSE_NONE);
        ck_assert_int_eq(launch(1, TAKES_ONLY_PARKED), CAUSE_TAKEOVER_FAILED);
        ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], failure < 3);
        pool_template_ready(&pool, series, MIB);
        after(0);
    }
}

TEST(a_new_import_replaces_only_the_forked_standbys_of_its_own_template)
{
    int other = first_template(1, 1);
    park();
    int series = first_template(2, 1);
    pool_template_imported(&pool, series);
    int standby = park();
    ck_assert_int_eq(counts[ACTION_END_STANDBY], 0);

    pool_template_imported(&pool, series);
    after(0);
    ck_assert(counts[ACTION_END_STANDBY] == 1 && last[ACTION_END_STANDBY].standby == standby);
    ck_assert(counts[ACTION_FORK] == 2 && pool.series[series].made == pool.series[other].made);
}

TABLE_TEST(only_a_release_that_the_user_asks_for_ends_a_pause, 2)
{
    int series = repeat(1, TAKES_ONLY_PARKED, 1);
    pool_standby_gone(&pool, park(), CAUSE_NO_DRIVER);
    pool_release(&pool, _i ? CAUSE_RELEASED : CAUSE_HOST_FULL);
    after(0);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
    pool_template_gone(&pool, series, CAUSE_NONE);
    launch(1, TAKES_ONLY_PARKED);
    ck_assert_int_eq(counts[ACTION_MISS_AND_FORK], _i);
}

TEST(a_standby_that_names_a_card_which_a_program_needs_makes_no_context)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    pool_yield(&pool, 1);
    park();
    ck_assert(counts[ACTION_END_STANDBY] == 1 && counts[ACTION_PROCEED] == 0);
}

TEST(a_standby_that_comes_back_from_an_offer_leaves_a_card_that_is_needed)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    int standby = park();
    launch(1, TAKES_ONLY_PARKED);
    pool_yield(&pool, 1);
    pool_standby_parked(&pool, standby, &(struct parking){0});
    after(0);
    ck_assert_int_eq(counts[ACTION_END_STANDBY], 1);
}

TEST(a_question_about_free_memory_replaces_a_standby_with_one_that_measures)
{
    repeat(1, TAKES_ONLY_PARKED, 1);
    int standby = park();
    pool_want_sizes(&pool, 1);
    after(0);
    ck_assert_int_eq(counts[ACTION_END_STANDBY], 1);
    pool_standby_gone(&pool, standby, CAUSE_NONE);
    after(199);
    ck_assert_int_eq(counts[ACTION_FORK], 1);
    after(1);
    park();
    ck_assert(last[ACTION_PROCEED].permission.measures_context);
}

/* Until the program has so many parked. */
static void hold(uint64_t program, int standbys)
{
    int series = repeat(program, TAKES_ONLY_PARKED, 1);
    pool.series[series].used = 9; /* so that one repeat is enough for the next */
    park();
    for (int count = 2; count <= standbys; count++) {
        pool.series[series].wanted = count;
        after(0);
        park();
    }
}

TEST(room_on_a_card_is_made_before_the_new_context)
{
    hold(1, 2);
    repeat(2, TAKES_ONLY_PARKED, 1);
    pool_standby_names_cards(&pool, last[ACTION_FORK].standby, &(struct wanted_cards){{7}, 0});
    ck_assert_int_eq(pool.action_count, 2);
    ck_assert_int_eq(pool.actions[0].kind, ACTION_END_STANDBY);
}

TEST(two_programs_do_not_take_the_odd_place_from_each_other)
{
    pool.limits.standbys = 3;
    hold(1, 2);
    hold(2, 2);
    ck_assert(counts[ACTION_FORK] == 1 && counts[ACTION_END_STANDBY] == 0);
}

TEST(standbys_past_a_cards_budget_end)
{
    hold(1, 2);
    pool.cards[0].budget = 1;
    after(0);
    ck_assert_int_eq(counts[ACTION_END_STANDBY], 1);
}
