/* Which of an interpreter's templates a Python launch gets, and how long it waits for one. */
#include "pool_steps.h"

enum { OF_NUMPY = 1, OF_TORCH, OF_BOTH };

static int branch(int parent_id, int id, library_set libraries, int modules)
{
    int series = pool_template_branched(&pool, parent_id, id);
    describe(series, 1, (struct template_facts){id, libraries, libraries, 0, modules});
    after(20);
    return series;
}

/* A first template, and branches for NumPy, for PyTorch, and for PyTorch with pandas. */
static void grow(void)
{
    pool.limits.standbys = 8;
    first_template(1, 1);
    branch(FIRST_ID, OF_NUMPY, NUMPY, 100);
    branch(OF_NUMPY, OF_TORCH, NUMPY | TORCH, 1000);
    branch(OF_TORCH, OF_BOTH, NUMPY | TORCH | PANDAS, 1500);
}

/* The id of the template that the launch is given to, or 0. */
static int template_for(struct request request)
{
    pool_launch_gone(&pool, 0);
    enum cause cause = ask(request);
    return cause ? 0 : pool.series[pool.launches[0].series].facts.id;
}

static struct request back_from(struct request request, int id, enum setback setback)
{
    request.python.last_template = id;
    request.python.setback = setback;
    return request;
}

TEST(a_script_gets_the_largest_template_that_needs_no_other_library)
{
    grow();
    ck_assert_int_eq(template_for(script(2, NUMPY | TORCH | PANDAS)), OF_BOTH);
    ck_assert_int_eq(template_for(script(3, NUMPY | TORCH)), OF_TORCH);
    ck_assert_int_eq(template_for(script(4, NUMPY | PANDAS)), OF_NUMPY);
    ck_assert_int_eq(template_for(script(5, 0)), FIRST_ID);
}

TEST(a_script_that_would_gain_neither_imports_nor_a_context_runs_by_itself)
{
    grow();
    struct request request = script(2, PANDAS);
    request.python.start.driver = DRIVER_IF_SAFE;
    ck_assert_int_eq(ask(request), CAUSE_NO_TEMPLATE);
}

TABLE_TEST(an_effect_rules_a_template_out_at_once_and_an_input_the_second_time, 2)
{
    enum setback setback = _i ? SETBACK_INPUT : SETBACK_EFFECT;
    grow();
    ck_assert_int_eq(template_for(back_from(script(2, NUMPY | TORCH), OF_TORCH, setback)),
                     OF_NUMPY);
    ck_assert_int_eq(template_for(script(2, NUMPY | TORCH)), _i ? OF_TORCH : OF_NUMPY);
    template_for(back_from(script(2, NUMPY | TORCH), OF_TORCH, setback));
    ck_assert_int_eq(template_for(script(2, NUMPY | TORCH)), OF_NUMPY);
    ck_assert_int_eq(template_for(script(3, NUMPY | TORCH)), OF_TORCH);
}

TEST(a_run_that_passes_clears_its_scripts_strike)
{
    grow();
    template_for(back_from(script(2, NUMPY | TORCH), OF_TORCH, SETBACK_INPUT));
    struct request passed = back_from(script(2, NUMPY | TORCH), OF_TORCH, SETBACK_NONE);
    pool_python_ran(&pool, &passed);
    template_for(back_from(script(2, NUMPY | TORCH), OF_TORCH, SETBACK_INPUT));
    ck_assert_int_eq(template_for(script(2, NUMPY | TORCH)), OF_TORCH);
}

TEST(a_stale_template_ends_and_its_parent_stays)
{
    grow();
    ck_assert_int_eq(template_for(back_from(script(2, NUMPY | TORCH), OF_TORCH, SETBACK_STALE)),
                     OF_NUMPY);
    ck_assert_int_eq(counts[ACTION_END_TEMPLATE], 1);
}

static const struct {
    int64_t importing_ms;
    int own_ms;
    int64_t wait_ms;
} WAITS[] = {{3000, 4000, 1500}, {60000, 4000, 4000}, {60000, 0, 1000}};

TABLE_TEST(a_launch_waits_for_imports_no_longer_than_its_own_would_take, ROWS(WAITS))
{
    int first = first_template(1, 1);
    park();
    pool_template_described(&pool, first, (struct template_facts){FIRST_ID, .importing = TORCH});
    after(WAITS[_i].importing_ms);
    struct request request = script(2, NUMPY | TORCH);
    request.python.import_ms = WAITS[_i].own_ms;
    request.python.start.driver = DRIVER_IF_SAFE;
    ck_assert_int_eq(ask(request), CAUSE_NONE);
    after(WAITS[_i].wait_ms - 1);
    ck_assert_int_eq(counts[ACTION_MISS], 0);
    after(1);
    ck_assert_int_eq(counts[ACTION_MISS], 1);

    request.python.libraries = NUMPY;
    ck_assert_int_eq(ask(request), CAUSE_NO_TEMPLATE);
}

TEST(a_launch_without_a_terminal_may_come_from_another_session)
{
    grow();
    struct request request = script(2, NUMPY);
    request.digests[EQUAL_session] = 9;
    request.python.has_no_terminal = true;
    ck_assert_int_eq(template_for(request), OF_NUMPY);
    request.python.has_no_terminal = false;
    ck_assert_int_eq(template_for(request), 0);
}

TEST(fewer_queues_or_a_card_among_several_go_only_to_a_script_that_is_known_to_want_them)
{
    struct start_wish unknown = {.driver = DRIVER_IF_SAFE};
    struct start_wish limited = {DRIVER_WANTED, 2, 1, 1, true};
    struct start_wish one_of_several = {DRIVER_WANTED, .cards = 2};
    ck_assert(start_suits(ONE_CARD, unknown) && start_suits(ONE_CARD, limited));
    ck_assert(!start_suits(limited, unknown) && !start_suits(limited, ONE_CARD));
    ck_assert(!start_suits(one_of_several, unknown) && !start_suits(one_of_several, ONE_CARD));
    ck_assert(!start_suits(ONE_CARD, (struct start_wish){.driver = DRIVER_UNWANTED}));
}
