/* The estimate of the time saved. */
#include "support.h"

#include "common/policy/savings.h"
#include <stdlib.h>

static int64_t saved_ms(int64_t pinning_ms)
{
    struct savings_facts facts = {.pinning_ns = pinning_ms * 1000000, .pinned_bytes = 4000000000};
    return savings_of(&facts).estimated_ns / 1000000;
}

TEST(pinning_on_few_threads_does_not_count_as_a_larger_saving)
{
    ck_assert_int_gt(saved_ms(300), 1000);
    ck_assert_int_lt(saved_ms(1200), saved_ms(300));
    ck_assert_int_eq(saved_ms(9000), 0);
}

TEST(a_teardown_that_the_program_did_itself_is_no_saving)
{
    struct savings_facts facts = {.context_ns = 100000000, .waited_ns = 100000000, .queues = 1};
    int64_t without_helper = savings_of(&facts).estimated_ns;
    facts.exit = HAND_OFF_ALL;
    ck_assert_int_gt(savings_of(&facts).estimated_ns, without_helper);
    facts.ended_its_contexts = true;
    ck_assert_int_eq(savings_of(&facts).estimated_ns, without_helper);
}

TEST(what_ran_beside_the_program_is_measured_and_imports_are_an_estimate)
{
    struct savings_facts facts = {.init_ns = 10, .context_ns = 100, .waited_ns = 30};
    struct savings plain = savings_of(&facts);
    ck_assert_int_eq(plain.measured_ns, 80);
    facts.imports_ns = 1000;
    facts.waited_ns = 310;
    ck_assert_int_eq(savings_of(&facts).measured_ns, 0);
    ck_assert_int_le(labs(savings_of(&facts).estimated_ns - (plain.estimated_ns + 1000 - 200)), 1);
}
